// Command skillrun compiles agent skills and runs them.
package main

import "skillrun/internal/app"

func main() { app.Program{Name: "skillrun"}.Main() }
