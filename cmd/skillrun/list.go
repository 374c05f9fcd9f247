package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"skillrun/internal/report"
	"skillrun/internal/term"
	"skillrun/skill"
)

func listCommand() command {
	return command{
		name: "list", arguments: "list", summary: "show the skills that were found, from where, and what they shadow",
		flags: sharedFlags(report.Formats, "C", "json"), run: list,
	}
}

// A listing is a definition that a name leads to.
type listing struct {
	ID          string   `json:"id"`
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Source      string   `json:"source"`
	Shadows     []string `json:"shadows"`
}

func list(inv *invocation) error {
	if err := inv.noOperands(); err != nil {
		return err
	}
	listings, byID := []*listing{}, map[string]*listing{}
	for _, s := range inv.library.Skills() {
		warnOfBroken(inv.err, s.Problems)
		if first := byID[s.ID]; first != nil {
			first.Shadows = append(first.Shadows, s.File.String())
			continue
		}
		byID[s.ID] = &listing{s.ID, s.Name, s.Description, s.File.String(), []string{}}
		listings = append(listings, byID[s.ID])
	}
	slices.SortFunc(listings, func(a, b *listing) int { return strings.Compare(a.ID, b.ID) })
	if inv.Bool("json") {
		return failure(report.WriteJSON(inv.out, listings))
	}
	return failure(writeListings(inv.out, listings))
}

func warnOfBroken(w io.Writer, problems skill.Diagnostics) {
	if i := slices.IndexFunc(problems, func(d skill.Diagnostic) bool { return d.Severity == skill.Error }); i >= 0 {
		d := problems[i]
		fmt.Fprintln(w, term.StyleFor(w).Yellow("warning:"), term.Line(fmt.Sprintf("%s:%d is broken: %s", d.File, d.Line, d.Message)))
	}
}

func writeListings(w io.Writer, listings []*listing) error {
	style := term.StyleFor(w)
	var b strings.Builder
	for _, l := range listings {
		source := l.Source
		if len(l.Shadows) > 0 {
			source += ", shadows " + strings.Join(l.Shadows, ", ")
		}
		fmt.Fprintf(&b, "%s  %s\n", style.Bold(term.Line(l.ID)), style.Dim(term.Line(source)))
		if l.Description != "" {
			fmt.Fprintf(&b, "%s\n", style.Wrap(term.Shorten(term.Line(l.Description), 180), "  "))
		}
	}
	_, err := io.WriteString(w, b.String())
	return err
}
