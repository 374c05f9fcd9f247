package journal

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"strings"
	"unicode/utf8"

	"skillrun/internal/shape"
)

// Exact holds a workflow value that comes back from JSON as it went in. Plain JSON would
// round large whole numbers, and replace the bytes that are not UTF-8.
type Exact struct{ Value any }

// binaryMark starts a string that is kept in base64.
const binaryMark = "\x00"

// MarshalJSON writes the value.
func (e Exact) MarshalJSON() ([]byte, error) {
	return json.Marshal(mapStrings(e.Value, func(s string) string {
		if utf8.ValidString(s) && !strings.HasPrefix(s, binaryMark) {
			return s
		}
		return binaryMark + base64.StdEncoding.EncodeToString([]byte(s))
	}))
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (e *Exact) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var value any
	err := decoder.Decode(&value)
	value = mapStrings(value, func(s string) string {
		encoded, binary := strings.CutPrefix(s, binaryMark)
		if !binary || err != nil {
			return s
		}
		var raw []byte
		raw, err = base64.StdEncoding.DecodeString(encoded)
		return string(raw)
	})
	if err == nil {
		e.Value, err = shape.Normalize(value)
	}
	return err
}

// mapStrings returns a copy of a value, with each string and key changed.
func mapStrings(value any, change func(string) string) any {
	switch value := value.(type) {
	case string:
		return change(value)
	case []any:
		list := make([]any, len(value))
		for i, item := range value {
			list[i] = mapStrings(item, change)
		}
		return list
	case map[string]any:
		object := make(map[string]any, len(value))
		for key, item := range value {
			object[change(key)] = mapStrings(item, change)
		}
		return object
	}
	return value
}
