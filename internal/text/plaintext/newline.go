package plaintext

import "strings"

// WithLF returns a text with all its line ends as LF.
func WithLF(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// Newline returns the line end that most lines of a text have.
func Newline(text string) string {
	switch lines := strings.Count(WithLF(text), "\n"); {
	case 2*strings.Count(text, "\r\n") > lines:
		return "\r\n"
	case 2*strings.Count(text, "\n") < lines:
		return "\r"
	}
	return "\n"
}
