package permission

import (
	"path/filepath"
	"slices"
	"strings"

	"skillrun/internal/lang/toolname"
	"skillrun/internal/sys/paths"
)

// Edits reports whether a request plainly means to change a file of the workspace: with an editing tool, or
// in a command line with a redirection, tee or sed -i. What other programs change cannot be told from their names.
func (g *Gate) Edits(request Request, scope Scope) bool {
	if request.Tool != "Bash" {
		return toolname.Edits(request.Tool)
	}
	l := newLine(g.places.with(scope.Scratch), request)
	inWorkspace := func(target word) bool {
		_, below := paths.Below(l.workspace, target.text)
		return target.known() && !strings.HasPrefix(target.text, "-") && (below || !filepath.IsAbs(target.text))
	}
	inPlace := func(flag word) bool {
		return strings.HasPrefix(flag.text, "-i") || strings.HasPrefix(flag.text, "--in-place")
	}
	return slices.ContainsFunc(l.writes, inWorkspace) || slices.ContainsFunc(l.commands, func(c command) bool {
		return len(c.args) > 1 && (c.args[0].text == "tee" && slices.ContainsFunc(c.args[1:], inWorkspace) ||
			c.args[0].text == "sed" && slices.ContainsFunc(c.args[1:], inPlace))
	})
}
