package forge

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"

	"skillrun/internal/review"
)

// A marker is the last line of each comment that is posted, which Markdown hides.
// Text from a model or a diff never comes last, so no other line counts as one.
const (
	markerStart       = "\n<!-- skillrun "
	markerEnd         = " -->"
	statePrefix       = "state="
	signaturePrefix   = " seal="
	fingerprintFormat = "%x.%x.%d.%d.%x.%x.%t"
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

// read returns the fields of c's marker, if it has one of ours.
func (s signer) read(c comment) (fields string, ours bool) {
	body := strings.TrimSpace(c.body)
	text, starts := strings.CutPrefix(body[max(strings.LastIndexByte(body, '\n'), 0):], markerStart)
	text, ends := strings.CutSuffix(text, markerEnd)
	fields, signature, _ := strings.Cut(text, signaturePrefix)
	switch {
	case !starts || !ends:
		return "", false
	case s.account == "":
		return fields, c.byApp || signature == s.sign(fields)
	}
	return fields, c.author == s.account || c.author == s.account+appSuffix
}

// A history is what the markers on a request say.
type history struct {
	fingerprints []fingerprint
	// state stands for the files that the last review could not cover. It is
	// empty if there was none, or if it broke off before its body was posted.
	state string
	url   string // of the last review
}

func (s signer) history(comments []comment) (h history) {
	for _, c := range comments {
		fields, ours := s.read(c)
		if !ours {
			continue
		}
		h.state = ""
		for field := range strings.FieldsSeq(fields) {
			var fp fingerprint
			if state, ok := strings.CutPrefix(field, statePrefix); ok {
				h.state, h.url = state, c.url
			} else if _, err := fmt.Sscanf(field, fingerprintFormat, &fp.path, &fp.code, &fp.nth, &fp.of, &fp.around, &fp.title, &fp.critical); err == nil {
				h.fingerprints = append(h.fingerprints, fp)
			}
		}
	}
	return h
}

func (fp fingerprint) String() string {
	return fmt.Sprintf(fingerprintFormat, fp.path, fp.code, fp.nth, fp.of, fp.around, fp.title, fp.critical)
}

func stateOf(r review.Report) string {
	state := []string{strconv.FormatBool(r.Complete)}
	for _, f := range r.FilesWith("failed") {
		state = append(state, f.Path)
	}
	for _, f := range r.Withheld {
		state = append(state, "withheld", f.Path)
	}
	return fmt.Sprintf("%x", hash(strings.Join(state, "\x00")))
}

func hash(text string) uint64 {
	sum := sha256.Sum256([]byte(text))
	return binary.BigEndian.Uint64(sum[:])
}
