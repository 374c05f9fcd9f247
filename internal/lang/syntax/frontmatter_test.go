package syntax

import (
	"strings"
	"testing"
)

func TestPastedColourCodesAreNamed(t *testing.T) {
	for file, place := range map[string]string{
		"---\n\x1b[32mname\x1b[0m: a\n---\n":                           "2:1",
		"---\ndescription: a\n\x1b[1;34mtools: Read\n---\n":            "3:1",
		"---\ntools: \x1b[32mRead\x1b[0m\n---\n":                       "2:8",
		"\x1b[2m---\x1b[m\nname: a\n\x1b[2m---\x1b[m\n":                "1:1",
		"---\nname: a\n\x1b[2m---\x1b[m\n":                             "3:1",
		"# A\n```step\nrun: a\n\x1b[32mwhen\x1b[0m: b\n```\n":          "4:1",
		"# A\n\x1b[2m```yaml step\x1b[m\nrun: a\n```\n":                "2:1",
		"# A\n```\x1b[32myaml step\x1b[m\nrun: a\n```\n":               "2:4",
		"# A\n```step\x1b[K\nrun: a\n```\n":                            "2:8",
		"# A\n```step\nrun: a\n\x1b[2m```\x1b[m\n":                     "4:1",
		"# A\n```step\nrun: a\n```\x1b[m\n# B\n```step\nrun: b\n```\n": "4:4",
		"# A\n```step\n```\n\x1b[2m```sh\x1b[m\n\x1b[2m```\x1b[m\n":    "",
		"---\nname: a\n---\nA pass is \x1b[32mgreen\x1b[0m.\n":         "",
		"# A\n```step\nrun: echo '\x1b[32m'\n```\n":                    "",
	} {
		var problems Problems
		_, body := SplitFrontmatter(NewText("SKILL.md", file), &problems)
		ReadSteps(body, &problems)
		if place == "" && problems != nil || place != "" && (len(problems) != 1 || !strings.HasPrefix(problems[0].String(), "SKILL.md:"+place+": error: a terminal's colour code")) {
			t.Errorf("%q: got %v", file, problems)
		}
	}
}
