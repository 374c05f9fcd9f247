package definition

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"skillrun/internal/lang/syntax"
)

// fenced lets a fixture write ”' for a fence.
func fenced(s string) string { return strings.ReplaceAll(s, "'''", "```") }

// tree shows steps as "Heading{key=value}<text>[steps]".
func tree(steps []*syntax.Step) string {
	var b strings.Builder
	for _, s := range steps {
		var keys []string
		for _, k := range s.Keys {
			keys = append(keys, k.Key.Value+"="+k.Text().Value)
		}
		fmt.Fprintf(&b, "%s{%s}<%s>[%s]", s.Heading.Value, strings.Join(keys, ","), s.Text.Value, tree(s.Steps))
	}
	return b.String()
}

func TestSteps(t *testing.T) {
	for name, c := range map[string]struct{ file, preamble, steps string }{
		"plain":            {"# A\n'''yaml\nrun: x\n'''", "# A\n'''yaml\nrun: x\n'''", ""},
		"text around":      {"Pre\n## A ##\nup\n'''yaml step\nrun: x\n'''\ndown", "Pre", "A{run=x}<up\ndown>[]"},
		"groups":           {"# A\n'''step\n'''\na\n## Note\nn\n## B\n~~~step\n~~~\nb\n# End\ne", "# End\ne", "A{}<a\n## Note\nn>[B{}<b>[]]"},
		"setext":           {"C# one\n===\n'''step\n'''\na\n\nTwo\n---\n'''step\n'''\nb", "", "C# one{}<a>[Two{}<b>[]]"},
		"a fence in one":   {"# A\n````md\n## B\n'''step\n'''\n````", "# A\n````md\n## B\n'''step\n'''\n````", ""},
		"a fence in a key": {"# A\n````step\nrun: |\n  '''\n  # x\n  '''\n````", "", "A{run='''\n# x\n'''}<>[]"},
		"raw values":       {"# A\n'''step\n# c\nwhen: !done\nvalue: a ? map(b, #.c) : d\n'''", "", "A{when=!done,value=a ? map(b, #.c) : d}<>[]"},
		"deep nesting":     {strings.Repeat("> - ", 40) + "a\n\n# A\n'''step\n'''", strings.Repeat("> - ", 40) + "a", "A{}<>[]"},
	} {
		t.Run(name, func(t *testing.T) {
			s := skillFrom(fenced(c.file))
			equal(t, []string{s.Preamble.Value, tree(s.Steps)}, []string{fenced(c.preamble), fenced(c.steps)})
			wantProblems(t, s.Problems)
		})
	}
}

func TestStepProblems(t *testing.T) {
	for file, want := range map[string]string{
		"'''step\n'''":                                      "1:4: error: this step block has no heading",
		"# A\n'''step\n'''\n'''step\n'''":                   `4:4: error: "A" already has a step block`,
		"# A\n- '''step\n  '''":                             "2:6: error: a step block cannot be part of a list",
		"# A\n'''step\nrun: x\n# B\n'''step\nrun: y\n'''\n": "2:1: error: this step block is never closed",
		"# A\n'''step\nrun: x\n":                            "2:1: error: this step block is never closed",
		"# A\n'''step\nrun: x\noops\n'''":                   "4:1: error: expected `key: value`",
	} {
		wantProblems(t, skillFrom(fenced(file)).Problems, want)
	}
}

func TestPositionsSurviveEncodings(t *testing.T) {
	file := fenced("---\nname: 审查\n---\n## 收集文件\n前言\n'''yaml step\nwhen: 数量 > 零\nrun: >\n  甲\n  乙 丙\n'''\n请看 {{ 文件 }}\n")
	crlf := strings.ReplaceAll(file, "\n", "\r\n")
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(file)
	of := func(text syntax.Text, part string) string {
		return position(text.From(strings.Index(text.Value, part)))
	}
	for name, content := range map[string]string{"LF": file, "CRLF": crlf, "BOM": "\uFEFF" + file, "UTF-16LE": little, "UTF-16BE": big} {
		t.Run(name, func(t *testing.T) {
			s := skillFrom(content)
			wantProblems(t, s.Problems)
			step := s.Steps[0]
			equal(t,
				[]string{s.Name, position(step.Heading), of(step.Keys[0].Text(), "零"), of(step.Keys[1].Text(), "丙"), of(step.Text, "文件")},
				[]string{"审查", "4:4", "7:12", "10:5", "12:7"})
		})
	}
}

func TestLimits(t *testing.T) {
	step := fenced("# A\n'''step\n'''\n")
	most := skillFrom(strings.Repeat(step, syntax.MaxSteps))
	equal(t, len(most.Steps), syntax.MaxSteps)
	wantProblems(t, most.Problems)
	wantProblems(t, skillFrom(strings.Repeat(step, syntax.MaxSteps+1)).Problems, "3001:3: error: a skill may have at most 1,000 steps")

	largest := strings.Repeat("a", 2<<20)
	wantProblems(t, skillFrom(largest).Problems)
	wantProblems(t, skillFrom(largest+"a").Problems, "at most 2 MiB")
}

// BenchmarkLargest parses files that are one thing repeated, at two sizes. Their MB/s should be alike.
func BenchmarkLargest(b *testing.B) {
	for _, c := range []struct{ name, start, unit, end string }{
		{"quotes", "", ">\t", ""},
		{"blanks", strings.Repeat("- ", 10_000) + "a", "\n", ""},
		{"headings", "", "# a\n", ""},
		{"keys", "---\n", "a: b\n", "---\n"},
		{"tools", "---\nallowed-tools: ", `"\n", `, "\n---\n"},
		{"insertions", "---\ndescription: \"", "{{", "\n---\n"},
	} {
		for _, size := range []int{maxFileSize / 8, maxFileSize} {
			file := inMemory("SKILL.md", c.start+strings.Repeat(c.unit, (size-len(c.start+c.end))/len(c.unit))+c.end)
			b.Run(fmt.Sprintf("%s/%dKiB", c.name, size>>10), func(b *testing.B) {
				b.SetBytes(int64(size))
				for b.Loop() {
					parseSkill(file)
				}
			})
		}
	}
}
