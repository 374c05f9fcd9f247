package jsonfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Parse decodes the content of a file into v, past a byte order mark, comments and trailing commas.
// A blank file is not found, which is no error.
func Parse(name string, data []byte, v any) (found bool, err error) {
	data, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil || len(bytes.TrimSpace(data)) == 0 {
		return false, err
	}
	if standard, err := hujson.Standardize(append(bytes.Clone(data), '\n')); err == nil {
		data = standard
	}
	err = Decode(data, v)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + bytes.Count(data[:max(syntax.Offset-1, 0)], []byte("\n"))
		return false, fmt.Errorf("%s:%d: %w; JSON takes straight double quotes, and a comma between items", name, line, err)
	}
	if err != nil {
		return false, fmt.Errorf("%s: %w", name, err)
	}
	return true, nil
}
