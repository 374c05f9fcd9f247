// Command skillrun-temporal is skillrun with its runs done by workers, through a Temporal server.
package main

import (
	"skillrun/internal/app"
	"skillrun/internal/temporal"
)

func main() { app.Program{Name: "skillrun-temporal", Cluster: temporal.Cluster{}}.Main() }
