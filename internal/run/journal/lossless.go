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

// Lossless holds a workflow value that comes back from JSON as it went in. Plain JSON would
// round large whole numbers, and replace the bytes that are not UTF-8.
type Lossless struct{ Value any }

// binaryMark starts a string that is kept in base64.
const binaryMark = "\x00"

// MarshalJSON writes the value.
func (l Lossless) MarshalJSON() ([]byte, error) {
	var b bytes.Buffer
	writeLossless(&b, l.Value)
	return b.Bytes(), nil
}

// writeLossless writes a value's JSON piece by piece, to a writer that cannot fail.
// Package json would hold several whole copies of a value, which may be a large diff.
func writeLossless(w io.Writer, value any) {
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
			writeLossless(w, item)
		}
		fmt.Fprint(w, "]")
	case map[string]any:
		fmt.Fprint(w, "{")
		for i, key := range slices.Sorted(maps.Keys(value)) {
			if i > 0 {
				fmt.Fprint(w, ",")
			}
			writeLossless(w, key)
			fmt.Fprint(w, ":")
			writeLossless(w, value[key])
		}
		fmt.Fprint(w, "}")
	default:
		_, _ = w.Write(encode(value))
	}
}

// WithValue encodes a struct, which must not come out as {}, and adds a value to it under "value", as
// a Lossless. That may be a run's whole result, so it is written once, into a buffer of just its size.
func WithValue(fields, value any) json.RawMessage {
	head := append(bytes.TrimSuffix(encode(fields), []byte("}")), `,"value":`...)
	var size byteCounter
	writeLossless(&size, value)
	b := bytes.NewBuffer(slices.Grow(head, int(size)+1))
	writeLossless(b, value)
	return append(b.Bytes(), '}')
}

// A byteCounter counts the bytes that are written to it.
type byteCounter int

func (c *byteCounter) Write(p []byte) (int, error) {
	*c += byteCounter(len(p))
	return len(p), nil
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (l *Lossless) UnmarshalJSON(data []byte) error {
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
		l.Value, err = shape.Normalize(value)
	}
	return err
}
