package journal

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"skillrun/internal/lang/shape"
)

// Exact holds a workflow value that comes back from JSON as it went in. Plain JSON would
// round large whole numbers, and replace the bytes that are not UTF-8.
type Exact struct{ Value any }

// binaryMark starts a string that is kept in base64.
const binaryMark = "\x00"

// MarshalJSON writes the value.
func (e Exact) MarshalJSON() ([]byte, error) {
	var b bytes.Buffer
	writeExact(&b, e.Value)
	return b.Bytes(), nil
}

// writeExact writes a value's JSON piece by piece, to a writer that cannot fail.
// Package json would hold several whole copies of a value, which may be a large diff.
func writeExact(w io.Writer, value any) {
	switch value := value.(type) {
	case string:
		if !utf8.ValidString(value) || strings.HasPrefix(value, binaryMark) {
			value = binaryMark + base64.StdEncoding.EncodeToString([]byte(value))
		}
		_, _ = w.Write(encode(value))
	case []any:
		fmt.Fprint(w, "[")
		for i, item := range value {
			if i > 0 {
				fmt.Fprint(w, ",")
			}
			writeExact(w, item)
		}
		fmt.Fprint(w, "]")
	case map[string]any:
		fmt.Fprint(w, "{")
		for i, key := range slices.Sorted(maps.Keys(value)) {
			if i > 0 {
				fmt.Fprint(w, ",")
			}
			writeExact(w, key)
			fmt.Fprint(w, ":")
			writeExact(w, value[key])
		}
		fmt.Fprint(w, "}")
	default:
		_, _ = w.Write(encode(value))
	}
}

// WithValue encodes a struct, which must not come out as {}, and adds a value to it under "value", as
// an Exact. That may be a run's whole result, so it is written once, into a buffer of just its size.
func WithValue(fields, value any) json.RawMessage {
	head := append(bytes.TrimSuffix(encode(fields), []byte("}")), `,"value":`...)
	var size byteCounter
	writeExact(&size, value)
	b := bytes.NewBuffer(slices.Grow(head, int(size)+1))
	writeExact(b, value)
	return append(b.Bytes(), '}')
}

// A byteCounter counts the bytes that are written to it.
type byteCounter int

func (l *byteCounter) Write(p []byte) (int, error) {
	*l += byteCounter(len(p))
	return len(p), nil
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (e *Exact) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var value any
	err := decoder.Decode(&value)
	value = shape.MapStrings(value, func(s string) string {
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
