package tool

import (
	"net/url"
	"strings"
	"testing"

	"skillrun/internal/text/plaintext"
)

func TestOnlyADeclaredEncodingIsDecoded(t *testing.T) {
	for _, c := range []struct{ contentType, body, want string }{
		{"text/html; charset=iso-8859-1", "caf\xe9", "café"},
		{"text/html", "<meta charset=windows-1252>caf\xe9", "café"},
		{"text/html", "<p>caf\xe9 au lait", `caf\\xe9 au lait`}, // Markdown doubles a backslash
		{"text/html", strings.Repeat(" ", 2000) + "café", "café"},
		{"text/html; charset=utf-8", "<p>caf\xe9", `caf\\xe9`},
		{"text/plain; charset=utf-8", "caf\xe9", `caf\xe9`},
	} {
		got, err := pageText([]byte(c.body), c.contentType, &url.URL{})
		if got = plaintext.Escape(got); got != c.want || err != nil {
			t.Errorf("%s: got %q and %v, want %q", c.contentType, got, err, c.want)
		}
	}
}
