package syntax

import (
	"strings"
	"testing"
)

func FuzzSteps(f *testing.F) {
	for _, seed := range []string{
		"# A\n```yaml step\nrun: x\n```\ntext\n## B\n~~~step\n~~~", "甲\n---\n  ```step\n\twith: {a: [b]}\n  ```", "#\n```step\n- a", "> # A\n> ```step\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, file string) {
		file = strings.ToValidUTF8(strings.ReplaceAll(file, "\r", "\n"), "") // as a file is decoded
		var problems Problems
		_, body := SplitFrontmatter(NewText("SKILL.md", file), &problems)
		_, steps := ReadSteps(body, &problems)
		for _, p := range problems {
			if p.File == "" || p.Line < 1 || p.Column < 1 || p.Column > len([]rune(p.Source))+1 {
				t.Errorf("%v points outside its line %q", p, p.Source)
			}
		}
		for ; len(steps) > 0; steps = append(steps[1:], steps[0].Steps...) {
			texts := []Text{steps[0].Heading, steps[0].Text}
			for _, key := range steps[0].Keys {
				texts = append(texts, key.Key, key.Raw)
			}
			for _, text := range texts {
				for i := range len(text.Value) {
					if file[text.offset(i)] != text.Value[i] {
						t.Fatalf("byte %d of %q is not where it says", i, text.Value)
					}
				}
			}
		}
	})
}
