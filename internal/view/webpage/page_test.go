package webpage

import (
	"fmt"
	"strings"
	"testing"

	"skillrun/internal/view/planview"
)

func TestMarkdown(t *testing.T) {
	for written, want := range map[string]string{
		"**a** `<b>`":                      "<p><strong>a</strong> <code>&lt;b&gt;</code></p>",
		"<script>x()</script>":             "<p>&lt;script&gt;x()&lt;/script&gt;</p>",
		"a <img src=x onerror=y> <!-- b":   "<p>a &lt;img src=x onerror=y&gt; &lt;!-- b</p>",
		"[a](https://example.com)":         `<p><a href="https://example.com" title="https://example.com">a</a></p>`,
		"![a](https://example.com/i.png)":  `<p><a href="https://example.com/i.png" title="https://example.com/i.png">a</a></p>`,
		"![](<data:text/html,<b\\>>) b":    "<p>data:text/html,&lt;b&gt; b</p>",
		"[*a*](JavaScript:x()) b":          "<p><em>a</em> b</p>",
		"[a](java&#115;cript:x())":         "<p>a</p>",
		"[a](//example.com) [b](file:///)": "<p>a b</p>",
		"![](i.png)":                       "<p>i.png</p>",
		"<a@example.com>":                  `<p><a href="mailto:a@example.com" title="mailto:a@example.com">a@example.com</a></p>`,
		`[a](<https://example.com/"&x>)`:   `<p><a href="https://example.com/%22&amp;x" title="https://example.com/%22&amp;x">a</a></p>`,
		"<javascript:x()>":                 "<p>javascript:x()</p>",
		"a\u202eb\x1b":                     `<p>a\u202eb\x1b</p>`,
	} {
		if got := strings.TrimSpace(string(markdown(written))); got != want {
			t.Errorf("%q:\ngot  %s\nwant %s", written, got, want)
		}
	}
}

func TestLayOut(t *testing.T) {
	step := func(id string, after ...string) *planview.Node { return &planview.Node{ID: id, Path: id, After: after} }
	group := step("group")
	group.Steps = []*planview.Node{step("inner", "a")}
	for _, c := range []struct {
		name  string
		steps []*planview.Node
		want  string // row, lane and arrows
	}{
		{"a chain has no arrow that the others imply", []*planview.Node{step("a"), step("b", "a"), step("c", "a", "b")}, "a 0 0 [] b 1 0 [0] c 2 0 [1] "},
		{"steps that overlap share a row", []*planview.Node{step("a"), step("b", "a"), step("c", "a"), step("d", "b", "c")}, "a 0 0 [] b 1 0 [0] c 1 1 [0] d 2 0 [1 2] "},
		{
			"a long arrow keeps its lane free",
			[]*planview.Node{step("a"), step("b"), step("c", "b"), step("d", "b"), step("e", "a", "c")},
			"a 0 0 [] b 0 1 [] c 1 1 [1] d 1 2 [1] e 2 0 [0 2] ",
		},
		{"a group follows what its steps need", []*planview.Node{step("a"), group}, "a 0 0 [] group 1 0 [0] "},
	} {
		var got strings.Builder
		for _, n := range layOut(c.steps) {
			fmt.Fprintf(&got, "%s %d %d %v ", n.Path, n.Row, n.Lane, n.After)
		}
		if got.String() != c.want {
			t.Errorf("%s:\ngot  %s\nwant %s", c.name, &got, c.want)
		}
	}
}
