// Package webpage writes a run as one HTML page, which needs nothing else and loads nothing.
//
// The header and the result are plain HTML. The graph, the timeline and each step's details are built
// by the page's script, from data, as they come into view. Text from a model, a tool or a repository
// reaches the page only as text, and a content security policy lets no other script run.
package webpage

import (
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"

	"skillrun/internal/text/plaintext"
	"skillrun/internal/text/term"
	"skillrun/internal/view/report"
	"skillrun/internal/view/timeline"
)

//go:embed assets
var assets embed.FS

// Write writes the page of a run.
func Write(w io.Writer, run *report.History) error {
	section := run.Shown.Section()
	custom := cmp.Or(section, &report.Section{})
	t, err := template.New("").Funcs(template.FuncMap{
		"markdown": markdown, "clean": term.Clean, "plain": report.Plain, "number": term.Number,
	}).Parse(asset("page.html", "result.html"))
	if err == nil {
		_, err = t.New("section").Parse(custom.Template)
	}
	if err != nil {
		return err
	}
	// A browser hashes the style and the script with LF line ends.
	style := plaintext.WithLF(asset("page.css", "steps.css") + custom.Style)
	script := plaintext.WithLF("'use strict';\n" + asset("data.js", "graph.js", "timeline.js", "details.js", "main.js"))
	answer, _ := run.Shown.Value().(string)
	var failed []*timeline.Step
	if !custom.ShowsFailures {
		failed = failures(run)
	}
	runError := run.Error
	if slices.ContainsFunc(failed, func(s *timeline.Step) bool { return runError == s.Path+": "+s.Error }) {
		runError = ""
	}
	return t.Execute(w, struct {
		*report.History
		Section        *report.Section
		Policy, Answer string
		RunError       string // the run's error, unless one of Failed is that
		Failed         []*timeline.Step
		Style          template.CSS
		Script         template.JS
		Data           data
	}{
		History: run, Section: section, Answer: answer, RunError: runError, Failed: failed,
		Policy: fmt.Sprintf("default-src 'none'; script-src %s; style-src %s; img-src data:; base-uri 'none'; form-action 'none'", digest(script), digest(style)),
		Style:  template.CSS(style), Script: template.JS(script), Data: newData(run),
	})
}

// failures returns the first few steps at which a failure or a shortfall arose.
func failures(history *report.History) (steps []*timeline.Step) {
	const maxShown = 5
	for _, s := range history.Trace.Steps {
		if s.HasProblem() && s.Cause == "" && len(steps) < maxShown {
			steps = append(steps, s)
		}
	}
	return steps
}

// asset joins embedded files.
func asset(names ...string) string {
	var b strings.Builder
	for _, name := range names {
		content, _ := assets.ReadFile("assets/" + name) // it is compiled in
		b.Write(content)
	}
	return b.String()
}

func digest(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
