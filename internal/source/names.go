package source

import "strings"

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

// SplitNames cuts a list of names at its commas, semicolons and spaces.
func SplitNames(list Text) []Text { return splitNames(list, ",;，、；\u3000\u00a0 \t\n") }

// SplitItem cuts one item of a list, which may hold several names, only at its commas.
func SplitItem(item Text) []Text { return splitNames(item, ",，、") }

// splitNames cuts a list of names. A pattern stays with its name after a space: alone, the name would allow more.
func splitNames(list Text, separators string) []Text {
	var names []Text
	parts, _ := splitOutside(list, separators)
	for i, part := range parts {
		if i > 0 && strings.HasPrefix(part.Value, "(") && !strings.Contains(names[len(names)-1].Value, "(") {
			names[len(names)-1] = concat([]Text{names[len(names)-1], part})
		} else {
			names = append(names, Field{Raw: part}.Text())
		}
	}
	return names
}
