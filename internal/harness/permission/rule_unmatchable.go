package permission

import (
	"fmt"
	"strings"

	"skillrun/internal/text/lazy"
)

var (
	parameter     = lazy.Regexp(`^(?:file_path|path|file|pattern|command|subagent_type|skill)\s*[=:]\s*([^*\s].*)$`)
	windowsPath   = lazy.Regexp(`\\[\w.*\\\x{80}-\x{10FFFF}]|\\$|^[A-Za-z]:/`)
	shellVariable = lazy.Regexp(`^(\$\{?[A-Z_]+\}?|%\w+%|~[a-z]\w*)/|^~$`)
	alternatives  = lazy.Regexp(`\{.*\}|\\.`)
)

// An unmatchableError is the error of a rule that can match nothing.
type unmatchableError struct{ error }

// checkMatchable explains a pattern that is well formed, and yet can match nothing that its author meant. It is nil for any other.
func checkMatchable(tool, pattern string) error {
	cure := func(why, meant string) error {
		return fmt.Errorf("can match nothing, as %s; write %s", why, Rule{tool, meant})
	}
	if m := parameter().FindStringSubmatch(pattern); m != nil {
		return cure("a pattern names no parameter", unquoted(m[1]))
	}
	if inner := unquoted(pattern); inner != pattern && (tool != "Bash" || !isOneProgram(inner) || pattern[0] != '"' && pattern[0] != '\'') {
		return cure("its quotes would be part of the name", inner)
	}
	switch {
	case tool == "Bash" && strings.Contains(pattern, "*,"), takesPath(tool) && strings.ContainsAny(alternatives().ReplaceAllString(pattern, ""), ",|"):
		return fmt.Errorf("can match nothing, as a pattern is no list; write one rule for each, as in %[1]s(a), %[1]s(b)", tool)
	case !takesPath(tool):
		return nil
	case strings.HasPrefix(pattern, "!"):
		return fmt.Errorf("can match nothing, as ! makes no exception; leave it out, and narrow the other %s rules", tool)
	case strings.HasPrefix(pattern, "^"):
		return cure("a pattern is no regular expression", strings.NewReplacer("^", "", "$", "", `\`, "", ".*", "*").Replace(pattern))
	case windowsPath().MatchString(pattern):
		meant := strings.NewReplacer(`\\`, "/", `\`, "/").Replace(pattern)
		if strings.Index(meant, ":/") == 1 {
			meant = "//" + meant
		}
		return cure("a path has forward slashes, and an absolute one starts with two", meant)
	case strings.HasSuffix(pattern, ":*"):
		return cure(":* is only for commands", strings.TrimSuffix(pattern, ":*")+"*")
	case shellVariable().MatchString(pattern):
		return fmt.Errorf("can match nothing, as no variable is filled in; write %[1]s(~/path) in your home, or %[1]s(path) in the workspace", tool)
	}
	return nil
}

// unquoted takes off the quotes that stand around all of a text.
func unquoted(text string) string {
	const quotes = "\"'`“”‘’"
	inner := strings.Trim(text, quotes)
	if inner == "" || strings.HasPrefix(text, inner) || strings.HasSuffix(text, inner) || strings.ContainsAny(inner, quotes) {
		return text
	}
	return inner
}

// isOneProgram reports whether quoted text can be a program's name or path, and is not a whole command line.
func isOneProgram(text string) bool {
	first, _, several := strings.Cut(text, " ")
	return !strings.HasSuffix(text, "*") && (!several || strings.ContainsAny(first, "/$"))
}
