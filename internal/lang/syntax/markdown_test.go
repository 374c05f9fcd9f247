package syntax

import (
	"strings"
	"testing"
)

// A placeChecker fails a test at a problem that has no place in its file.
type placeChecker struct{ t *testing.T }

func (c placeChecker) Warnf(at Text, format string, args ...any) { c.Errorf(at, format, args...) }

func (c placeChecker) Errorf(at Text, format string, _ ...any) {
	if p := at.Place(); p.File == "" || p.Line < 1 || p.Column < 1 || p.Column > len([]rune(p.Source))+1 {
		c.t.Errorf("%q is reported at %+v", format, p)
	}
}

func FuzzSteps(f *testing.F) {
	for _, seed := range []string{
		"# A\n```yaml step\nrun: x\n```\ntext\n## B\n~~~step\n~~~", "甲\n---\n  ```step\n\twith: {a: [b]}\n  ```", "#\n```step\n- a", "> # A\n> ```step\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, file string) {
		file = strings.ToValidUTF8(strings.ReplaceAll(file, "\r", "\n"), "") // as a file is decoded
		_, body := SplitFrontmatter(NewText("SKILL.md", file), placeChecker{t})
		_, steps := ReadSteps(body, placeChecker{t})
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
