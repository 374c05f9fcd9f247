package shape

import "fmt"

// NameOf returns a short name for an item of a list, such as its title, or "" if it has none.
func NameOf(item any) string {
	switch item := item.(type) {
	case []any:
		if len(item) == 0 {
			return ""
		}
		first := NameOf(item[0])
		if first == "" || len(item) == 1 {
			return first
		}
		return fmt.Sprintf("%s and %d more", first, len(item)-1)
	case map[string]any:
		for _, key := range []string{"title", "name", "path", "file", "id"} {
			if item[key] != nil {
				return NameOf(item[key])
			}
		}
		return ""
	}
	return Text(item)
}
