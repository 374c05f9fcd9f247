package forge

import (
	"bytes"
	"compress/flate"
	"encoding/base64"
	"encoding/json"
	"io"
	"slices"
	"strings"

	"skillrun/internal/review"
)

const (
	statePrefix   = "summary="
	maxStateBytes = 16 << 20 // when it is unpacked

	withdrawn = "withdrawn" // the state of a finding that a reply has refuted
)

// A state is what the summary's marker remembers for the next review, beyond what the threads tell.
type state struct {
	Request int      `json:"request"` // so that it counts on no other
	Head    string   `json:"head"`
	Records []record `json:"records"`
}

// A record is the part of a state that is about one finding.
type record struct {
	ID    string `json:"id"`
	State string `json:"state,omitempty"` // mended, withdrawn or dismissed, if it is not open
	Since string `json:"since,omitempty"` // the commit at which it was first posted
	// Closed says that its thread is resolved, and that this is known to be no dismissal.
	Closed bool `json:"closed,omitempty"`
	// Kept says that a person has opened its thread again, so that it is theirs to resolve.
	Kept bool `json:"kept,omitempty"`
	// Lapsed has the URLs of the comments that dismissed it before it became critical.
	Lapsed []string `json:"lapsed,omitempty"`

	// These are set where its thread says otherwise, or it has none.
	Fingerprint string `json:"fingerprint,omitempty"`
	Path        string `json:"path,omitempty"`
	Severity    string `json:"severity,omitempty"`

	// These are set if it has no thread.
	Line   int    `json:"line,omitempty"`
	Title  string `json:"title,omitempty"`
	Detail string `json:"detail,omitempty"`
	Minor  bool   `json:"minor,omitempty"`
}

func (r record) gone() bool { return r.State == review.Mended || r.State == withdrawn }

// encode returns a marker's field of at most so many bytes. To fit, it first gives up the details, then
// the findings without a thread, and last the others.
func (s state) encode(room int) string {
	s.Records = slices.Clone(s.Records)
	slices.SortStableFunc(s.Records, func(a, b record) int { return min(len(a.Title), 1) - min(len(b.Title), 1) })
	for round := 0; ; round++ {
		var packed bytes.Buffer
		w, _ := flate.NewWriter(&packed, flate.BestCompression) // the level is valid, and a buffer takes all
		_ = json.NewEncoder(w).Encode(s)
		_ = w.Close()
		if field := statePrefix + base64.RawStdEncoding.EncodeToString(packed.Bytes()); len(field) <= room || len(s.Records) == 0 {
			return field
		}
		if round > 0 {
			s.Records = s.Records[:len(s.Records)*9/10]
		}
		for i := range s.Records {
			s.Records[i].Detail = ""
		}
	}
}

func decodeState(field string, ref requestRef) (s state, ok bool) {
	text, ok := strings.CutPrefix(field, statePrefix)
	packed := flate.NewReader(base64.NewDecoder(base64.RawStdEncoding, strings.NewReader(text)))
	return s, ok && json.NewDecoder(io.LimitReader(packed, maxStateBytes)).Decode(&s) == nil && s.Request == ref.number
}
