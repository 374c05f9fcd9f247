package forge

import (
	"testing"

	"skillrun/internal/review"
)

func TestNoSuggestionRewritesBytesAsEscapes(t *testing.T) {
	f := review.Finding{Line: 1, EndLine: 2, Quote: "a()", Suggestion: "b()\n// fa\\xe7ade"}
	for content, want := range map[string]bool{"a()\n// facade\n": true, "a()\n// fa\xe7ade\n": false, "\xff\xfea\x00(\x00)\x00\n\x00": false} {
		file := newSourceFile(content)
		if _, got := exactSuggestion(f, &inlineComment{first: 1, last: 2}, file); got != want || file.lines[0] != "a()" {
			t.Errorf("%q starts with %q, and takes the suggestion: %t", content, file.lines[0], got)
		}
	}
}
