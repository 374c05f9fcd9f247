package tool

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

func init() { define("Glob", globDescription, globArgs{}, glob) }

const globDescription = "Find files by name. In the pattern, * stays within one folder and ** crosses any number, so " +
	"**/*.go finds Go files at every depth and src/*.{ts,tsx} only those directly in src. " +
	"Paths come sorted. Files that git ignores are left out, unless their folder is named."

const globLimit = 200

type globArgs struct {
	Pattern string `json:"pattern" jsonschema:"The pattern that a file's path must match."`
	Path    string `json:"path,omitempty" jsonschema:"The folder in which the pattern starts. Default: the project's root."`
	Offset  int    `json:"offset,omitempty" jsonschema:"How many results to skip."`
}

func glob(ctx context.Context, caller *Caller, args globArgs) (string, error) {
	v, start, err := caller.open(ctx, "Glob", args.Path)
	if err != nil {
		return "", err
	}
	if start.kind != fs.ModeDir {
		return "", fmt.Errorf("%s is a file; Read it, or give a folder as path", printable(start.shown))
	}
	if err := v.workspace.searches.Acquire(ctx, 1); err != nil {
		return "", err
	}
	defer v.workspace.searches.Release(1)
	if rooted(args.Pattern) {
		start.shown = ""
	}
	// A path can look like a pattern, as app/[id]/page.tsx does.
	exact, err := v.find(ctx, path.Join(start.shown, args.Pattern))
	if err == nil && exact.kind == 0 && v.allowed(exact, true) == nil {
		return printable(exact.shown), nil
	}
	if err == nil && exact.kind == fs.ModeDir {
		return fmt.Sprintf("No files found: that is a folder. The pattern %s lists it.", path.Join(args.Pattern, "**")), nil
	}
	if err := checkGlob(args.Pattern); err != nil {
		return "", err
	}
	base, pattern := doublestar.SplitPattern(args.Pattern)
	dir, err := v.stat(ctx, path.Join(start.shown, base))
	if err != nil {
		return "", err
	}
	if dir.kind != fs.ModeDir {
		return "", fmt.Errorf("%s is a file; Read it", printable(dir.shown))
	}
	return v.matches(ctx, dir, base, pattern, args.Offset)
}

// matches lists what a pattern finds in a folder, which the model wrote as base.
func (v view) matches(ctx context.Context, dir file, base, pattern string, offset int) (string, error) {
	listed, err := v.list(ctx, dir, matching(pattern))
	if err != nil {
		return "", err
	}
	p, note := page{offset: offset, limit: globLimit}, listed.note()
	for _, f := range listed.files {
		p.add(printable(f.shown))
	}
	switch {
	case p.full:
		return fmt.Sprintf("%s\n(%d files match in all.)", p.results(), p.seen) + note, nil
	case p.seen > 0:
		return p.results() + note, nil
	case note != "":
		return "No files found" + note, nil
	}
	if !strings.HasPrefix(pattern, "**/") {
		pattern = "**/" + pattern
		if deeper, _ := v.list(ctx, dir, matching(pattern)); len(deeper.files) > 0 { // an error costs only the hint
			return fmt.Sprintf("No files found. The pattern %s finds some in deeper folders.", path.Join(base, pattern)), nil
		}
	}
	return "No files found", nil
}

// matching returns a test for a valid glob. Its plain ending rules most names out far sooner than the whole would.
func matching(pattern string) func(name string) bool {
	plain := func(c rune) bool { return !strings.ContainsRune("*?]}/\\\uFFFD"+spaces, c) }
	ending := pattern[len(strings.TrimRightFunc(pattern, plain)):]
	pattern = withRealNames(pattern)
	return func(name string) bool {
		return strings.HasSuffix(name, ending) && doublestar.MatchUnvalidated(pattern, name)
	}
}

func checkGlob(pattern string) error {
	if len(pattern) > maxLine {
		return fmt.Errorf("a glob can have %d bytes at most; use a shorter one", maxLine)
	}
	if !doublestar.ValidatePattern(pattern) {
		return fmt.Errorf(`%q is not a valid glob; close each [ and {, or put \ before it`, pattern)
	}
	return nil
}
