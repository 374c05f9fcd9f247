// Command skillrun-temporal is skillrun with its runs done by workers, through a Temporal server.
package main

import (
	"os"
	"path/filepath"

	"skillrun/internal/cli"
	"skillrun/internal/run/temporal"
)

func main() { cli.Program{Name: filepath.Base(os.Args[0]), Cluster: temporal.Cluster{}}.Main() }
