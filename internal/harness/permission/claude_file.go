package permission

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"

	"skillrun/internal/lang/toolname"
	"skillrun/internal/sys/jsonfile"
)

// A place is where a settings file lies.
type place struct {
	shown string // for messages, which may be posted, so without the path on this machine
	root  string // where the paths of its rules start
}

type loader struct {
	ClaudeRules
	change Change
	err    error // the first
}

// addFile adds the rules of a file on disk, except those that the text committed has too.
func (l *loader) addFile(file string, at place, committed string) {
	data, err := jsonfile.Text(file)
	l.err = cmp.Or(l.err, err)
	if strings.ReplaceAll(string(data), "\r", "") == strings.ReplaceAll(committed, "\r", "") {
		return
	}
	var theirs loader // whose error only leaves more rules in force
	theirs.add([]byte(committed), file, at, nil)
	l.add(data, file, at, theirs.Guards)
}

func (l *loader) add(data []byte, name string, at place, except []Guard) {
	var settings struct {
		Permissions struct{ Deny, Ask []string }
	}
	if _, err := jsonfile.Parse(name, data, &settings); err != nil {
		l.err = cmp.Or(l.err, err)
		return
	}
	for i, text := range slices.Concat(settings.Permissions.Deny, settings.Permissions.Ask) {
		rules, err := Parse(text)
		if err != nil && !isForAnotherTool(text) {
			before, _, _ := strings.Cut(string(data), strconv.Quote(text))
			l.Warnings = append(l.Warnings, Warning{at.shown, 1 + strings.Count(before, "\n"), "this guards nothing: " + err.Error()})
		}
		for _, rule := range rules {
			guard := Guard{Rule: rule, Ask: i >= len(settings.Permissions.Deny), File: at.shown, Root: at.root}
			if !slices.Contains(except, guard) && !slices.Contains(l.Guards, guard) {
				l.Guards = append(l.Guards, guard)
			}
		}
	}
}

// isForAnotherTool reports whether a rule names a tool that we lack, and is no slip for one of ours.
func isForAnotherTool(rule string) bool {
	name, _ := toolname.Split(rule)
	return toolname.IsUnknown(name) && !strings.Contains(name, "*") && !slices.ContainsFunc(toolname.Known, func(ours string) bool {
		return levenshtein.ComputeDistance(name, ours) <= 2 || strings.HasPrefix(name, ours+" ") || strings.HasPrefix(name, ours+":")
	})
}
