package forge

import (
	"fmt"
	"slices"
	"strings"

	"skillrun/internal/review"
	"skillrun/internal/review/reviewfmt"
)

// maxPins keeps a review readable, and within what a forge accepts in a minute.
const maxPins = 50

// A draft is a review that is about to be posted.
type draft struct {
	kind             *kind
	signer           signer
	head             string
	opening, closing string
	state            string  // see [history]
	entries          []entry // the new findings, the worst first
	repeated         int
	current          request // as it is at the time of posting
}

// outdated reports whether the request has moved on from the commit that was reviewed.
func (d *draft) outdated() bool { return d.current.head != d.head }

type entry struct {
	review.TracedFinding
	mark mark
	pin  *pin // nil for a finding in the body
}

func newDraft(s signer, r review.Report, files map[string]sourceFile, posted []mark) *draft {
	d := &draft{kind: s.request.kind, signer: s, head: r.Head, state: stateOf(r)}
	d.opening, d.closing = reviewfmt.PostedFrame(r)
	all := make([]entry, len(r.Findings))
	for i, f := range r.Findings {
		all[i] = entry{TracedFinding: f, mark: markOf(f.Finding, files[f.Path])}
	}
	d.entries = withoutRepeats(all, posted, files)
	d.repeated = len(all) - len(d.entries)
	return d
}

// pin puts the findings whose lines the forge shows on those lines.
func (d *draft) pin(shown map[string]shownFile, files map[string]sourceFile) {
	left := maxPins
	for i := 0; i < len(d.entries) && left > 0; i++ {
		e := &d.entries[i]
		e.pin = shown[e.Path].pin(e.Finding)
		if e.pin == nil {
			continue
		}
		left--
		f, info := e.TracedFinding, ""
		if code, ok := exactSuggestion(f.Finding, e.pin, files[f.Path]); ok {
			f.Suggestion, info = code, d.kind.suggestion(e.pin.last-e.pin.first+1)
		}
		e.pin.body = reviewfmt.PostedComment(f, info) + d.signer.marker(e.mark.String())
		if len(e.pin.body) > d.kind.maxBody {
			e.pin = nil
		}
	}
}

func (d *draft) pins() (pins []*pin) {
	for _, e := range d.entries {
		if e.pin != nil {
			pins = append(pins, e.pin)
		}
	}
	return pins
}

// unpin moves comments to the body.
func (d *draft) unpin(pins ...*pin) {
	for i, e := range d.entries {
		if slices.Contains(pins, e.pin) {
			d.entries[i].pin = nil
		}
	}
}

// fit writes as many of the unpinned findings as the body has room for. Naming
// them all comes before explaining any.
func (d *draft) fit() (sections, marks []string, left int) {
	const reserve = 1000 // for the notes and the state
	room := d.kind.maxBody - len(d.opening) - len(d.closing) - reserve
	var inFull []string
	for _, e := range d.entries {
		if e.pin != nil {
			continue
		}
		full, brief := reviewfmt.PostedFinding(e.TracedFinding)
		if brief != full {
			brief += " …"
		}
		mark := e.mark.String()
		size := len(brief) + len(mark) + len("\n\n ")
		if size > room {
			left++
			continue
		}
		room -= size
		sections = append(sections, brief)
		inFull = append(inFull, full)
		marks = append(marks, mark)
	}
	for i, full := range inFull {
		if more := len(full) - len(sections[i]); more <= room {
			sections[i] = full
			room -= more
		}
	}
	return sections, marks, left
}

func (d *draft) body() string {
	sections, marks, left := d.fit()
	blocks := []string{d.opening}
	if d.outdated() {
		blocks = append(blocks, fmt.Sprintf("The %s has changed since. This review, and its line numbers, are of commit %.7s.", d.kind.noun, d.head))
	}
	blocks = append(append(blocks, sections...), "---", d.closing)
	var notes []string
	for _, note := range []struct {
		label string
		count int
	}{{"In comments on the code", len(d.pins())}, {"Posted before", d.repeated}, {"Left for the next review, for lack of room", left}} {
		if note.count > 0 {
			notes = append(notes, fmt.Sprintf("%s: %d.", note.label, note.count))
		}
	}
	text := strings.Join(append(blocks, strings.Join(notes, " ")), "\n\n")
	return strings.TrimSpace(text) + d.signer.marker(append(marks, statePrefix+d.state)...)
}

func (d *draft) outcome(url string) Posted {
	sections, _, _ := d.fit()
	return Posted{URL: url, Inline: len(d.pins()), InBody: len(sections), Repeated: d.repeated}
}
