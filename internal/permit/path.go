package permit

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"skillrun/internal/lazy"
	"skillrun/internal/paths"
	"skillrun/internal/toolname"
)

func takesPath(tool string) bool { return toolname.Reads(tool) || toolname.Edits(tool) }

// places are the folders of a policy, and for a command that of its scope.
type places struct {
	workspace, scratch, home string // absolute, without links
	protected                []string
}

func newPlaces(policy Policy) places {
	p := places{workspace: paths.Real(policy.Workspace), protected: policy.Protected}
	if home, err := os.UserHomeDir(); err == nil {
		p.home = paths.Real(home)
	}
	return p
}

func (p places) with(scratch string) *places {
	if scratch != "" {
		p.scratch = paths.Real(scratch)
	}
	return &p
}

// leadsTo follows the links of an absolute path whose end need not exist. It is "" if that cannot be told.
func leadsTo(name string) string {
	if target, err := filepath.EvalSymlinks(name); err == nil {
		return target
	}
	dir, base := filepath.Split(name)
	if _, err := os.Lstat(name); !errors.Is(err, fs.ErrNotExist) || base == "" || base == ".." {
		return ""
	}
	if len(dir) > len(filepath.VolumeName(dir))+1 {
		dir = dir[:len(dir)-1]
	}
	if dir = leadsTo(dir); dir == "" {
		return ""
	}
	return filepath.Join(dir, base)
}

// guarded reports whether no Edit grant can reach a path.
func (p *places) guarded(abs string) bool {
	return paths.InGit(filepath.ToSlash(abs)) || paths.Within(abs, p.protected)
}

func (p *places) access(tool, abs string) access {
	if name, ok := paths.Below(p.workspace, abs); ok {
		return access{p, tool, name}
	}
	return access{p, tool, abs}
}

// An access is the action of a file tool. Its name is as in [Request.Subject].
type access struct {
	*places
	tool, name string
}

// deniedBy ignores letter case, as some file systems do, and lets /path be absolute too.
func (a access) deniedBy(r Rule) bool {
	if !r.covers(a.tool) || r.pattern == "" {
		return r.covers(a.tool)
	}
	return a.name != "" && (a.matches(r.pattern, strings.ToLower) ||
		strings.HasPrefix(r.pattern, "/") && a.matches("/"+r.pattern, strings.ToLower) ||
		!strings.Contains(r.pattern, "/") && a.matches("//**/"+r.pattern, strings.ToLower))
}

func (a access) gap(grants []Rule) *gap {
	if a.name == "" && toolname.Reads(a.tool) || slices.ContainsFunc(grants, a.grantedBy) {
		return nil
	}
	return &gap{rules: []Rule{spelled(a.rule())}}
}

// grantedBy heeds letter case.
func (a access) grantedBy(r Rule) bool {
	return r.covers(a.tool) && (r.pattern == "" || a.matches(r.pattern, strings.Clone))
}

var globSyntax = lazy.Regexp(`[*?[\]{}\\]`)

func escapeGlob(name string) string {
	return globSyntax().ReplaceAllString(filepath.ToSlash(name), `\$0`)
}

// rule is the narrowest that permits writing to the file.
func (a access) rule() Rule {
	if filepath.IsAbs(a.name) {
		return Rule{"Edit", "//" + strings.TrimPrefix(escapeGlob(a.name), "/")}
	}
	return Rule{"Edit", "./" + escapeGlob(path.Clean(a.name))}
}

// matches reads a pattern as .gitignore does: a folder stands for all in it, and a name without a slash for
// any depth. Only //absolute and ~/in-home patterns reach outside the workspace.
func (a access) matches(pattern string, fold func(string) string) bool {
	abs := filepath.Clean(a.name)
	if !filepath.IsAbs(abs) {
		abs = filepath.Join(a.workspace, abs)
	}
	name, ok := paths.Below(a.workspace, abs)
	switch {
	case strings.HasPrefix(pattern, "//"):
		name, ok = strings.TrimPrefix(filepath.ToSlash(abs), "/"), true
	case strings.HasPrefix(pattern, "~/"):
		name, ok = paths.Below(a.home, abs)
		pattern = pattern[2:]
	case !strings.Contains(strings.TrimSuffix(pattern, "/"), "/"):
		pattern = "**/" + pattern
	}
	pattern = fold(path.Clean(strings.TrimLeft(pattern, "/")))
	return ok && doublestar.MatchUnvalidated(path.Join(pattern, "**"), fold(name)+"/x")
}
