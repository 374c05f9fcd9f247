package review

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"skillrun/internal/text/suggest"
)

// A branchSet is a repository's refs by full name, with the target of each symbolic one.
type branchSet map[string]string

// prefixes returns where a branch's bare name is looked for. Other remotes than origin, upstream
// or the only one are other people's forks, whose default branch may already hold the change.
func (s branchSet) prefixes() []string {
	remotes := map[string]bool{}
	for ref := range s {
		if rest, ok := strings.CutPrefix(ref, "refs/remotes/"); ok {
			remote, _, _ := strings.Cut(rest, "/")
			remotes["refs/remotes/"+remote+"/"] = true
		}
	}
	if len(remotes) == 1 {
		return slices.AppendSeq([]string{"refs/heads/"}, maps.Keys(remotes))
	}
	return []string{"refs/heads/", "refs/remotes/origin/", "refs/remotes/upstream/"}
}

// expand returns the full name of the ref that name stands for, or "". It goes
// by git's order, and then accepts a branch that was fetched but never checked out.
func (s branchSet) expand(name string) string {
	for _, prefix := range append([]string{"", "refs/", "refs/tags/", "refs/heads/", "refs/remotes/"}, s.prefixes()...) {
		if _, ok := s[prefix+name]; ok {
			return prefix + name
		}
	}
	return ""
}

// namedDefault returns the bare name of the default branch, from a remote's HEAD or else by convention.
func (s branchSet) namedDefault() string {
	for _, prefix := range s.prefixes() {
		if target := s[prefix+"HEAD"]; target != "" {
			return branchOfRef(target)
		}
	}
	for _, name := range []string{"main", "master", "trunk", "develop"} {
		if len(s.copies(name)) > 0 {
			return name
		}
	}
	return ""
}

// defaultName returns the bare name of the default branch, or "" if nothing tells it.
func (s branchSet) defaultName() string {
	if name := s.namedDefault(); name != "" {
		return name
	}
	// If there is only one branch, and a local one, it is the default whatever its name.
	branches := slices.DeleteFunc(slices.Collect(maps.Keys(s)), func(ref string) bool { return branchOfRef(ref) == "" })
	if len(branches) == 1 && strings.HasPrefix(branches[0], "refs/heads/") {
		return branchOfRef(branches[0])
	}
	return ""
}

func (s branchSet) isDefault(ref string) bool {
	return slices.Contains(s.defaultCopies(), cmp.Or(s[ref], ref))
}

// defaultCopies returns the local default branch and the remote ones, as far as they exist.
func (s branchSet) defaultCopies() []string { return s.copies(s.defaultName()) }

func (s branchSet) copies(branch string) []string {
	var refs []string
	for _, prefix := range s.prefixes() {
		if _, ok := s[prefix+branch]; ok {
			refs = append(refs, prefix+branch)
		}
	}
	return refs
}

// nearest returns the target that name is most likely a mistake for, or "".
func (s branchSet) nearest(name string) string {
	switch name {
	case "main", "master":
		return s.defaultName()
	case "cached", "index":
		return "staged"
	case "unstaged", "working", "worktree":
		return "uncommitted"
	}
	known := []string{"staged", "uncommitted", "HEAD"}
	for ref := range s {
		known = append(known, shortRef(ref), strings.TrimPrefix(ref, "refs/remotes/origin/"))
	}
	return suggest.Nearest(name, known)
}

// shortRef turns refs/remotes/origin/main into origin/main.
func shortRef(ref string) string {
	_, name, _ := strings.Cut(strings.TrimPrefix(ref, "refs/"), "/")
	return name
}

// branchOfRef turns refs/remotes/origin/main into main, and what is not a branch into "".
func branchOfRef(ref string) string {
	if rest, ok := strings.CutPrefix(ref, "refs/remotes/"); ok {
		_, name, _ := strings.Cut(rest, "/")
		return name
	}
	if name, ok := strings.CutPrefix(ref, "refs/heads/"); ok {
		return name
	}
	return ""
}
