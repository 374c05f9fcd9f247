package syntax

import (
	"slices"
	"strings"

	"skillrun/internal/lang/toolname"
	"skillrun/internal/text/suggest"
)

// Names reads a list of tool names or rules: a YAML list, words separated by commas
// or spaces, or a mapping of names to true and false.
func (f Field) Names() []Text {
	var names []Text
	if items, ok := f.Items(); ok {
		for _, item := range items {
			names = append(names, SplitItem(item.Word())...)
		}
		return names
	}
	if switches, ok := f.Fields(); ok && !strings.Contains(f.Raw.Value, "(") {
		for _, s := range switches {
			if on, _ := s.Bool(); on {
				names = append(names, s.Key)
			}
		}
		return names
	}
	list := f.Word()
	if strings.HasPrefix(list.Value, "[") && !strings.Contains(list.Value, "]") {
		list = list.From(1)
	}
	return SplitNames(list)
}

// ReadNames is Names with a limit on the size, for a list that each step of a skill may go through again.
func ReadNames(f Field, problems *Problems) []Text {
	if !ShortEnough(f.Raw, problems) {
		return nil
	}
	return f.Names()
}

// ShortEnough reports whether a list of names is within its limit, and else adds an error.
func ShortEnough(list Text, problems *Problems) bool {
	const maxSize = 32 << 10
	if len(list.Value) > maxSize {
		problems.Errorf(list.Trim(), "a list of names may have at most 32 KiB; a pattern, as in Bash(git *), covers many")
	}
	return len(list.Value) <= maxSize
}

// SplitNames cuts a list of names at its commas, semicolons and spaces.
func SplitNames(list Text) []Text { return splitNames(list, ",;，、；\u3000\u00a0 \t\n") }

// SplitItem cuts one item of a list, which may hold several names, only at its commas.
func SplitItem(item Text) []Text { return splitNames(item, ",，、") }

// splitNames keeps "Bash (git *)" in one piece, as "Bash" alone would allow more.
func splitNames(list Text, separators string) []Text {
	var names []Text
	parts, _ := splitOutside(list, separators)
	for i, part := range parts {
		if i > 0 && strings.HasPrefix(part.Value, "(") && !strings.Contains(names[len(names)-1].Value, "(") {
			names[len(names)-1] = Concat(names[len(names)-1], part)
		} else {
			names = append(names, Field{Raw: part}.Text())
		}
	}
	return names
}

// WarnOfUnknownTools adds one warning for the names in a tool list that mean nothing here.
func WarnOfUnknownTools(tools []Text, problems *Problems) {
	unknown := slices.DeleteFunc(slices.Clone(tools), func(tool Text) bool { return toolname.Resolve(tool.Value) != nil })
	switch {
	case len(unknown) > 1:
		problems.Warnf(unknown[0], "unknown tools %s are left out", strings.Join(Values(unknown), ", "))
	case len(unknown) == 1 && unknown[0].Value == "WebSearch": // a real tool elsewhere, so WebFetch is not suggested
		problems.Warnf(unknown[0], `unknown tool "WebSearch" is left out, unless one of your MCP servers has it`)
	case len(unknown) == 1:
		problems.Warnf(unknown[0], "unknown tool %q is left out%s", unknown[0].Value, suggest.Cure(unknown[0].Value, toolname.Known))
	}
}
