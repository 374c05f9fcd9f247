// Command skillrun compiles agent skills and runs them.
package main

import "skillrun/internal/cli"

func main() { cli.Program{Name: "skillrun"}.Main() }
