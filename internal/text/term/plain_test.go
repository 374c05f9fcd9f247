package term

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestCount(t *testing.T) {
	for n, want := range map[int]string{0: "0 calls", 1: "1 call", 999: "999 calls", 1000: "1,000 calls", 1234567: "1,234,567 calls"} {
		if got := Count(n, "call"); got != want {
			t.Errorf("Count(%d) = %q, want %q", n, got, want)
		}
	}
}

func TestTableAlignsByColumnsOnScreen(t *testing.T) {
	got := Table([][]string{{"名前", "a", "end"}, {"id", "long", ""}, {"x"}})
	if want := "名前  a     end\nid    long\nx\n"; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestJSONEscapesWhatATerminalActsOn(t *testing.T) {
	const text = "a\x1b\x7f\u009b\u202e\u200f<é>"
	var b strings.Builder
	if err := WriteJSON(&b, text); err != nil {
		t.Fatal(err)
	}
	if want := `"a\u001b\u007f\u009b\u202e\u200f<é>"` + "\n"; b.String() != want {
		t.Errorf("got %q, want %q", b.String(), want)
	}
	var back string
	if err := json.Unmarshal([]byte(b.String()), &back); err != nil || back != text {
		t.Errorf("it reads back as %q, %v", back, err)
	}
}
