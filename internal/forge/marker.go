package forge

import (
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
	markerStart = "\n<!-- skillrun "
	markerEnd   = " -->"
	statePrefix = "state="
	markFormat  = "%x.%x.%d.%d.%x.%x.%t"
)

func marker(fields ...string) string {
	return "\n" + markerStart + strings.Join(fields, " ") + markerEnd
}

// A history is what the markers on a request say.
type history struct {
	marks []mark
	// state stands for the files that the last review could not cover. It is
	// empty if there was none, or if it broke off before its body was posted.
	state string
	url   string // of the last review
}

func readHistory(comments []comment) (h history) {
	for _, c := range comments {
		body := strings.TrimSpace(c.body)
		fields, starts := strings.CutPrefix(body[max(strings.LastIndexByte(body, '\n'), 0):], markerStart)
		fields, ends := strings.CutSuffix(fields, markerEnd)
		if !starts || !ends {
			continue
		}
		h.state = ""
		for field := range strings.FieldsSeq(fields) {
			var m mark
			if state, ok := strings.CutPrefix(field, statePrefix); ok {
				h.state, h.url = state, c.url
			} else if _, err := fmt.Sscanf(field, markFormat, &m.path, &m.code, &m.nth, &m.of, &m.around, &m.title, &m.critical); err == nil {
				h.marks = append(h.marks, m)
			}
		}
	}
	return h
}

func (m mark) String() string {
	return fmt.Sprintf(markFormat, m.path, m.code, m.nth, m.of, m.around, m.title, m.critical)
}

func stateOf(r review.Report) string {
	state := []string{strconv.FormatBool(r.Complete)}
	for _, f := range r.Files {
		if f.Status == "failed" {
			state = append(state, f.Path)
		}
	}
	return fmt.Sprintf("%x", hash(strings.Join(state, "\x00")))
}

func hash(text string) uint64 {
	sum := sha256.Sum256([]byte(text))
	return binary.BigEndian.Uint64(sum[:])
}
