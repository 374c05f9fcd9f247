package forge

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"strings"

	"skillrun/internal/text/lazy"
)

// A marker is the last line of each comment that is posted, which Markdown hides.
// Text from a model or a diff never comes after it, so only the last such line counts.
const (
	markerStart     = "\n<!-- skillrun "
	markerEnd       = " -->"
	idPrefix        = "id="
	signaturePrefix = " seal="
)

// A signer writes the markers on one request, and tells its own from a stranger's by
// the comment's author. If the forge does not say whose the token is, it signs each
// marker with the token instead. An app's token changes with each job, so an earlier
// job's signature cannot be checked: in that case it also trusts the comments of apps.
type signer struct {
	account string // "" if it is not known
	request requestRef
}

func (s signer) marker(fields ...string) string {
	text := strings.Join(fields, " ")
	if s.account == "" {
		text += signaturePrefix + s.sign(text)
	}
	return "\n" + markerStart + text + markerEnd
}

func (s signer) sign(fields string) string {
	mac := hmac.New(sha256.New, []byte(s.request.token.secret))
	fmt.Fprintln(mac, strings.ToLower(s.request.url()), fields)
	return fmt.Sprintf("%.16x", mac.Sum(nil))
}

var (
	summaryStart = lazy.Regexp(`^## (Code review|INCOMPLETE code review|Nothing to review)\r?\n`)
	findingStart = lazy.Regexp(`^\*\*(CRITICAL|WARNING|SUGGESTION):\*\* `)
)

// read returns the fields of c's marker, if it has one of ours. A person may have added a note after
// it, if the comment still starts as ours do and the marker is not in code.
func (s signer) read(c comment) (fields string, ours bool) {
	body := strings.TrimSpace(c.body)
	text, starts := strings.CutPrefix(body[max(strings.LastIndex(body, markerStart), 0):], markerStart)
	text, note, ends := strings.Cut(text, markerEnd)
	annotated := (summaryStart().MatchString(body) || findingStart().MatchString(body)) && !strings.Contains(note, "```")
	fields, signature, _ := strings.Cut(text, signaturePrefix)
	switch {
	case !starts || !ends || note != "" && !annotated:
		return "", false
	case s.account == "":
		return fields, c.byApp || signature == s.sign(fields)
	}
	return fields, c.author == s.account || c.author == s.account+appSuffix
}
