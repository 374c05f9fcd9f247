//go:build unix

package definition

import (
	"path/filepath"
	"syscall"
	"testing"
)

func TestAPipeIsNeverOpened(t *testing.T) {
	l := library(t, files{"repo/.claude/agents/a.md": "a"})
	for _, name := range []string{".claude/agents/pipe.md", ".claude/skills", "ROLE-a.md"} {
		must(t, syscall.Mkfifo(filepath.Join(l.Workspace(), name), 0o644))
	}
	equal(t, skillIDs(l.Skills()), []string{"review"})
	equal(t, mustSkill(t, l, "review", nil).Address(), "builtin:review")
	wantProblems(t, mustAgent(t, l, "a", nil).Problems, "not a regular file")
	_, err := l.Agent("pipe", nil)
	wantError(t, err, "not a regular file")
}
