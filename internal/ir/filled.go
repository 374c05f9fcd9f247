package ir

import (
	"strings"

	"skillrun/internal/shell"
)

// Filled puts the values of a script in their places. That is for people to read: it is not quoted for a shell.
func Filled(script string, values []string) string {
	var pairs []string
	for i, value := range values {
		pairs = append(pairs, "${"+shell.Variable(i)+"}", value)
	}
	return strings.NewReplacer(pairs...).Replace(script)
}
