package plaintext_test

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"skillrun/internal/text/plaintext"
)

func TestContentIsDecodedAndEncodedAgain(t *testing.T) {
	for content, want := range map[string]string{
		"":                         "",
		"a\xe9":                    "a\xe9",
		"\ufeff":                   "",
		"\ufeff\ufeffa\xe9":        "\ufeffa\xe9",
		"\xff\xfe":                 "",
		"\xff\xfe\xe9\x00\n\x00":   "é\n",
		"\xfe\xff\xd8\x3d\xde\x00": "\U0001f600",
	} {
		text, exact := plaintext.DecodeExact(content)
		streamed, err := io.ReadAll(plaintext.NewReader(iotest.OneByteReader(strings.NewReader(content))))
		if text != want || !exact || string(streamed) != want || err != nil {
			t.Errorf("%q: got %q, %v, and from a stream %q, %v; want %q", content, text, exact, streamed, err, want)
		}
		if again := plaintext.EncodeLike(content, text); again != content {
			t.Errorf("%q became %q", content, again)
		}
	}
	for _, damaged := range []string{"\xff\xfea", "\xff\xfea\x00\x00\xd8"} {
		if text, exact := plaintext.DecodeExact(damaged); exact {
			t.Errorf("%q is not all in %q", damaged, text)
		}
	}
}

func TestMostLinesDecideTheNewline(t *testing.T) {
	for text, want := range map[string]string{"": "\n", "a\r\nb\nc\n": "\n", "a\nb\r\nc\r\n": "\r\n", "a\rb\r": "\r"} {
		if got := plaintext.Newline(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
