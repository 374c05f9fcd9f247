package imports

import (
	"strings"
	"testing"
)

func TestFollow(t *testing.T) {
	for name, c := range map[string]struct {
		files map[string]string
		want  string
	}{
		"from the file's folder": {map[string]string{"a": "@d/b", "d/b": "See @c, and **@../e**.\r\n", "d/c": "", "c": "", "e": ""}, "a d/b d/c e"},
		"a cycle":                {map[string]string{"a": "@b @b", "b": "@./a"}, "a b"},
		"four hops":              {map[string]string{"a": "@1", "1": "@2", "2": "@3", "3": "@4", "4": "@5", "5": ""}, "a 1 2 3 4"},
		"code and addresses":     {map[string]string{"a": "`see @b` me@b @nobody\n````\n```\n@b\n````\n@c", "b": "", "c": ""}, "a c"},
		"other places":           {map[string]string{"a": `@~/b @/c @../d @e\ f#part`, "~/b": "@g", "~/g": "", "/c": "", "../d": "", "e f": ""}, "a ~/b ~/g /c ../d e f"},
	} {
		var got []string
		for _, f := range Follow([]string{"missing", "a"}, func(path string) (string, bool) { text, ok := c.files[path]; return text, ok }) {
			got = append(got, f.Path)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: read %q, want %s", name, got, c.want)
		}
	}
}
