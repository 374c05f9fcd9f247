package forge

import (
	"fmt"
	"slices"
	"strings"

	"skillrun/internal/review"
	"skillrun/internal/review/reviewfmt"
)

// maxInlineComments keeps a review readable, and within what a forge accepts in a minute.
const maxInlineComments = 50

// A draft is a review that is about to be posted.
type draft struct {
	kind             *kind
	signer           signer
	head             string
	opening, closing string
	state            string         // see [history]
	findings         []draftFinding // the new findings, the worst first
	repeated         int
	current          pullRequest // as it is at the time of posting
}

// outdated reports whether the request has moved on from the commit that was reviewed.
func (d *draft) outdated() bool { return d.current.head != d.head }

// A draftFinding is a finding that has not been posted before.
type draftFinding struct {
	review.TracedFinding
	fingerprint fingerprint
	comment     *inlineComment // nil for a finding in the body
}

func newDraft(s signer, r review.Report, files map[string]sourceFile, posted []fingerprint) *draft {
	d := &draft{kind: s.request.kind, signer: s, head: r.Head, state: stateOf(r)}
	d.opening, d.closing = reviewfmt.PostedFrame(r)
	all := make([]draftFinding, len(r.Findings))
	for i, f := range r.Findings {
		all[i] = draftFinding{TracedFinding: f, fingerprint: fingerprintOf(f.Finding, files[f.Path])}
	}
	d.findings = withoutRepeats(all, posted, files)
	d.repeated = len(all) - len(d.findings)
	return d
}

// placeComments gives a comment on its line to each finding whose line the forge shows.
func (d *draft) placeComments(shown map[string]diffFile, files map[string]sourceFile) {
	left := maxInlineComments
	for i := 0; i < len(d.findings) && left > 0; i++ {
		e := &d.findings[i]
		if !e.Minor {
			e.comment = shown[e.Path].commentOn(e.Finding)
		}
		if e.comment == nil {
			continue
		}
		left--
		f, info := e.TracedFinding, ""
		if code, ok := exactSuggestion(f.Finding, e.comment, files[f.Path]); ok {
			f.Suggestion, info = code, d.kind.suggestion(e.comment.last-e.comment.first+1)
		}
		e.comment.body = reviewfmt.PostedComment(f, info) + d.signer.marker(e.fingerprint.String())
		if len(e.comment.body) > d.kind.maxBody {
			e.comment = nil
		}
	}
}

func (d *draft) comments() (comments []*inlineComment) {
	for _, e := range d.findings {
		if e.comment != nil {
			comments = append(comments, e.comment)
		}
	}
	return comments
}

// moveToBody drops comments that the forge has refused, so that their findings go in the review's body.
func (d *draft) moveToBody(comments ...*inlineComment) {
	for i, e := range d.findings {
		if slices.Contains(comments, e.comment) {
			d.findings[i].comment = nil
		}
	}
}

// bodySections writes as many of the findings without a comment as the body has room for,
// and counts the others. It first names each, and then explains those that still fit.
func (d *draft) bodySections() (sections, fingerprints []string, left int) {
	const reserve = 1000 // for the notes and the state
	room := d.kind.maxBody - len(d.opening) - len(d.closing) - reserve
	var inFull []string
	for _, e := range d.findings {
		if e.comment != nil {
			continue
		}
		full, brief := reviewfmt.PostedFinding(e.TracedFinding)
		if brief != full {
			brief += " …"
		}
		fp := e.fingerprint.String()
		size := len(brief) + len(fp) + len("\n\n ")
		if size > room {
			left++
			continue
		}
		room -= size
		sections = append(sections, brief)
		inFull = append(inFull, full)
		fingerprints = append(fingerprints, fp)
	}
	for i, full := range inFull {
		if more := len(full) - len(sections[i]); more <= room {
			sections[i] = full
			room -= more
		}
	}
	return sections, fingerprints, left
}

func (d *draft) body() string {
	sections, fingerprints, left := d.bodySections()
	blocks := []string{d.opening}
	if d.outdated() {
		blocks = append(blocks, fmt.Sprintf("The %s has changed since. This review, and its line numbers, are of commit %.7s.", d.kind.noun, d.head))
	}
	blocks = append(append(blocks, sections...), "---", d.closing)
	var notes []string
	note := func(label string, count int) {
		if count > 0 {
			notes = append(notes, fmt.Sprintf("%s: %d.", label, count))
		}
	}
	note("In comments on the code", len(d.comments()))
	note("Posted before", d.repeated)
	note("Left for the next review, for lack of room", left)
	text := strings.Join(append(blocks, strings.Join(notes, " ")), "\n\n")
	return strings.TrimSpace(text) + d.signer.marker(append(fingerprints, statePrefix+d.state)...)
}

func (d *draft) result(url string) Posted {
	sections, _, _ := d.bodySections()
	return Posted{URL: url, Inline: len(d.comments()), InBody: len(sections), Repeated: d.repeated}
}
