package review

import (
	"cmp"
	"strconv"
	"strings"

	"skillrun/internal/text/lazy"
)

// A citation is a range of lines that a model refers to.
type citation struct {
	path        string // as it was written: it may lack its folders, or be no file
	first, last int
}

var (
	citationPattern = lazy.Regexp(`(?:([\pL\pN_.@+/\[\]-]*[\pL\pN_\]]):L?|\b[Ll]ines? |[ (]:)(\d{1,7}(?:[-–]\d{1,7})?(?:(?:, ?| and )\d{1,7}(?:[-–]\d{1,7})?)*)`)
	rangePattern    = lazy.Regexp(`(\d+)(?:[-–](\d+))?`)
)

// citationsIn finds such as "api/user.go:12", "user.go:12-20, 31" and "line 12", which is one of the file own.
func citationsIn(text, own string) (found []citation) {
	for _, m := range citationPattern().FindAllStringSubmatch(text, -1) {
		for _, r := range rangePattern().FindAllStringSubmatch(m[2], -1) {
			first, _ := strconv.Atoi(r[1])
			last, _ := strconv.Atoi(r[2])
			found = append(found, citation{cmp.Or(strings.TrimPrefix(m[1], "./"), own), first, max(first, last)})
		}
	}
	return found
}

// Place is path:line, the form that terminals and editors open.
func (f Finding) Place() string {
	if f.Line == 0 {
		return f.Path
	}
	return f.Path + ":" + strconv.Itoa(f.Line)
}
