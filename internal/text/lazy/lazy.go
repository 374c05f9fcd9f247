// Package lazy puts off work that every start of the program would otherwise pay for.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp is [regexp.MustCompile] for a package's variables. It compiles on first use.
func Regexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
