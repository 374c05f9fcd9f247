package plaintext_test

import (
	"testing"

	"skillrun/internal/text/plaintext"
)

func TestBytesThatAreNotUTF8BecomeEscapes(t *testing.T) {
	for text, want := range map[string]string{
		"":                  "",
		"ação \ufffd \\xe7": "ação \ufffd \\xe7",
		"a\xe7\xe3o":        `a\xe7\xe3o`,
		"é\xe2\x82":         `é\xe2\x82`,
		"\ufffd\xff":        "\ufffd" + `\xff`,
		"\xed\xa0\x80":      `\xed\xa0\x80`,
	} {
		if got := plaintext.Escape(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
	if n := testing.AllocsPerRun(10, func() { plaintext.Escape("ação") }); n != 0 {
		t.Errorf("valid text took %v allocations", n)
	}
}
