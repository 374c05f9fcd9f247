// Package sarif reads what linters report in SARIF 2.1.0.
package sarif

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"skillrun/internal/text/plaintext"
)

const maxFileSize = 256 << 20

// A Result is a problem in a file.
type Result struct {
	URI  string // as it was written, after those of its bases
	Line int    // 0 for the whole file
	Text string // the rule and the message
}

type run struct {
	OriginalURIBaseIDs map[string]location
	Artifacts          []struct{ Location location }
	Results            []result
}

type result struct {
	RuleID, Kind, BaselineState string
	Rule                        struct{ ID string }
	Message                     struct {
		Text, Markdown string
		Arguments      []string
	}
	Suppressions []suppression
	Locations    []struct {
		PhysicalLocation struct {
			ArtifactLocation location
			Region           struct{ StartLine int }
		}
	}
}

type suppression struct{ Status string }

type location struct {
	URI, URIBaseID string
	Index          *int // among the run's artifacts
}

// Read returns the results of all the runs in a file, without those that passed, are gone, are suppressed or name no file.
func Read(name string) (results []Result, _ error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if err != nil {
		return nil, err
	}
	var log struct{ Runs []run }
	switch err := json.Unmarshal(plaintext.Decode(content), &log); {
	case len(content) > maxFileSize:
		return nil, fmt.Errorf("%s has over %d MiB: lint fewer files", name, maxFileSize>>20)
	case err != nil:
		return nil, fmt.Errorf("%s is not SARIF (%w): have the linter write SARIF 2.1.0 to it, and nothing else", name, err)
	case log.Runs == nil:
		return nil, fmt.Errorf("%s is not SARIF, as it has no `runs`: have the linter write SARIF 2.1.0", name)
	}
	for _, run := range log.Runs {
		for _, r := range run.Results {
			if r.stands() && len(r.Locations) > 0 {
				at := r.Locations[0].PhysicalLocation
				results = append(results, Result{run.uri(at.ArtifactLocation), at.Region.StartLine, r.text()})
			}
		}
	}
	return results, nil
}

func (r result) stands() bool {
	suppressed := slices.ContainsFunc(r.Suppressions, func(s suppression) bool { return s.Status == "" || s.Status == "accepted" })
	return !suppressed && r.Kind != "pass" && r.Kind != "notApplicable" && r.BaselineState != "absent"
}

func (r result) text() string {
	var placeholders []string
	for i, argument := range r.Message.Arguments {
		placeholders = append(placeholders, "{"+strconv.Itoa(i)+"}", argument)
	}
	message := strings.NewReplacer(placeholders...).Replace(cmp.Or(r.Message.Text, r.Message.Markdown))
	return strings.TrimPrefix(cmp.Or(r.RuleID, r.Rule.ID)+": "+message, ": ")
}

// uri puts the location's bases before it, as far as the run defines them.
func (r run) uri(l location) string {
	if l.URI == "" && l.Index != nil && 0 <= *l.Index && *l.Index < len(r.Artifacts) {
		l = r.Artifacts[*l.Index].Location
	}
	for range r.OriginalURIBaseIDs { // A longer chain is a circle.
		base := r.OriginalURIBaseIDs[l.URIBaseID]
		if base.URI == "" || path.IsAbs(l.URI) || strings.HasPrefix(l.URI, "file:") {
			break
		}
		l = location{URI: strings.TrimSuffix(base.URI, "/") + "/" + l.URI, URIBaseID: base.URIBaseID}
	}
	return l.URI
}
