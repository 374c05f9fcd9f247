package forge

import (
	"slices"
	"strings"

	"skillrun/internal/text/lazy"
)

const (
	idPattern    = `\b[0-9a-f]{8}\b`
	wontFixWords = `(?:won['’]?t|will not)[ -]?fix`
	idsPattern   = `(?:` + idPattern + `(?:[^\pL\pN\n.;?]|and\b)*)+`
)

var (
	// GitLab quotes what stands between two lines of ">>>".
	notSaid = lazy.Regexp("(?m)(?s:^ *>>> *$.*?(?:^ *>>> *$|\\z))|^ *>.*$|(?is:<blockquote.*</blockquote>)|" +
		"(?s:<!--.*?(?:-->|\\z))|(?s:```.*?(?:```|\\z))|(?s:~~~.*?(?:~~~|\\z))|~~.+?~~")
	findingID = lazy.Regexp(idPattern)
	// The words must be a statement of their own. Neither "this won't fix the race" dismisses, nor "a lock, sadly, won't fix it".
	wontFixPattern = lazy.Regexp("(?im)(?:" +
		"(?:^|[.;:!] )[ *_`\"“]*" + wontFixWords + "(?: this| it)?|" +
		"(?:^|[.,;:!–—-] )[ *_`\"“]*(?:(?:i|we) " + wontFixWords + "(?: this| it)?|" + wontFixWords + ")" +
		")[ *_`\"”]*(?:$|[.,;:!(–—-]|\\b(?:because|since|as|for now|here)\\b)")
	idsBesideWontFix = lazy.Regexp(`(?i)` + idsPattern + `(?:(?:i|we) )?` + wontFixWords + `|` + wontFixWords + `[^\pL\pN\n.;?]*` + idsPattern)
)

// ownWords returns what a comment says, without what it strikes out, quotes or hides, which may be a stranger's.
func ownWords(c comment) string {
	return strings.TrimSpace(notSaid().ReplaceAllStringFunc(strings.ReplaceAll(c.body, "\r", ""), func(part string) string {
		if strings.HasPrefix(part, "```") || strings.HasPrefix(part, "~~~") {
			return part
		}
		return ""
	}))
}

// wontFix reports whether someone's words dismiss a finding. Code among them does not count.
func wontFix(words string) bool {
	return wontFixPattern().MatchString(findingID().ReplaceAllString(notSaid().ReplaceAllString(words, ""), ""))
}

// dismissedIDs returns the ids that a comment on the request as a whole dismisses. If it names
// several, only those beside the words count, as it may say anything of the others.
func dismissedIDs(words string) (ids []string) {
	if !wontFix(words) {
		return nil
	}
	words = notSaid().ReplaceAllString(words, "")
	if ids := slices.Compact(findingID().FindAllString(words, -1)); len(ids) == 1 {
		return ids
	}
	for line := range strings.Lines(words) {
		if wontFix(line) {
			ids = append(ids, findingID().FindAllString(idsBesideWontFix().FindString(line), -1)...)
		}
	}
	return ids
}
