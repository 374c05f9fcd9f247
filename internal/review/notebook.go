package review

import (
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// outputPaths are the places in a notebook that hold no source. A star is any item of a list.
var outputPaths = []string{"/cells/*/outputs", "/cells/*/attachments", "/metadata/widgets"}

// minOutputBytes is the least that is left out of one such place. A mark would save nothing on less.
const minOutputBytes = 100

// withoutOutputs puts marks in the place of a Jupyter notebook's outputs. Text that is not JSON stays whole.
func withoutOutputs(text string) string {
	content := strings.TrimPrefix(text, "\uFEFF")
	if !json.Valid([]byte(content)) {
		return text
	}
	var (
		short  strings.Builder
		copied int
		walk   func(path string)
	)
	decoder := json.NewDecoder(strings.NewReader(content))
	// The text is valid, so the decoder has no errors.
	walk = func(path string) {
		if !slices.ContainsFunc(outputPaths, func(p string) bool { return strings.HasPrefix(p, path+"/") }) {
			var value json.RawMessage
			_ = decoder.Decode(&value)
			if end := len(text) - len(content) + int(decoder.InputOffset()); slices.Contains(outputPaths, path) && len(value) >= minOutputBytes {
				short.WriteString(text[copied:end-len(value)] + mark("output", string(value)))
				copied = end
			}
			return
		}
		opening, _ := decoder.Token()
		if _, nested := opening.(json.Delim); !nested {
			return
		}
		for decoder.More() {
			name := "*"
			if opening == json.Delim('{') {
				key, _ := decoder.Token()
				name = url.QueryEscape(fmt.Sprint(key)) // so that no key reads as a star or as two
			}
			walk(path + "/" + name)
		}
		_, _ = decoder.Token()
	}
	decoder.UseNumber()
	walk("")
	return short.String() + text[copied:]
}
