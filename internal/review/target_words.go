package review

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A target's word is quoted as a whole or not at all, so that apostrophes and
// the backslashes of Windows need no escape.
var targetWord = regexp.MustCompile(`"([^"]+)"|'([^']+)'|((?:\\ |\S)+)`)

// parseTarget splits a target into its name and the paths after "--".
func parseTarget(target string) (name string, paths []string, err error) {
	var words []string
	for _, m := range targetWord.FindAllStringSubmatch(target, -1) {
		if strings.IndexAny(m[3], `"'`) == 0 {
			return "", nil, fmt.Errorf("the target has an empty or unclosed quote at %s", m[3])
		}
		words = append(words, m[1]+m[2]+strings.ReplaceAll(m[3], `\ `, " "))
	}
	if i := slices.Index(words, "--"); i >= 0 {
		words, paths = words[:i], words[i+1:]
	}
	if len(words) > 1 {
		return "", nil, fmt.Errorf("%q is more than one target: compare two revisions as A..B, and put paths after `--`", strings.Join(words, " "))
	}
	name = strings.Join(words, "")
	if strings.HasPrefix(name, "-") {
		return "", nil, fmt.Errorf("%q is an option, not a target: give `staged`, a branch, a commit, A..B or nothing", name)
	}
	return name, paths, nil
}

// quoteTargetPaths writes paths so that parseTarget reads them back.
func quoteTargetPaths(paths []string) string {
	words := slices.Clone(paths)
	for i, path := range paths {
		if strings.Contains(path, `"`) {
			words[i] = "'" + path + "'"
		} else if strings.ContainsAny(path, " \t\n'") {
			words[i] = `"` + path + `"`
		}
	}
	return strings.Join(words, " ")
}

var (
	requestNumber = regexp.MustCompile(`^[#!]?(\d+)$`)
	requestURL    = regexp.MustCompile(`/(?:pull|merge_requests)/(\d+)`)
)

// refuseRequestTarget returns an error for a name that stands for a pull or merge request.
func refuseRequestTarget(name string) error {
	m := requestNumber.FindStringSubmatch(name)
	if strings.Contains(name, "://") {
		if m = requestURL.FindStringSubmatch(name); m == nil {
			m = []string{"", "N"}
		}
	}
	if m == nil {
		return nil
	}
	refs := "pull"
	if name[0] == '!' || strings.Contains(name, "/merge_requests/") {
		refs = "merge-requests"
	}
	return fmt.Errorf("this version reviews local targets, not requests such as %s: fetch it with `git fetch origin %s/%s/head:pr-%[3]s`, then give `pr-%[3]s` as the target", name, refs, m[1])
}
