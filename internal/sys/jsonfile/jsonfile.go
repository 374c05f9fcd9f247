// Package jsonfile reads the JSON settings of other programs, with errors for the person who wrote them.
//
// No error quotes a value, since it may be a key.
package jsonfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"syscall"

	"github.com/tailscale/hujson"

	"skillrun/internal/text/plaintext"
)

const maxSize = 4 << 20

// Text returns a file's text in UTF-8, and none for a file that is missing.
func Text(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s: not a regular file", path)
	case info.Size() > maxSize:
		return nil, fmt.Errorf("%s: larger than the limit of %d MiB", path, maxSize>>20)
	}
	data, err := os.ReadFile(path)
	return plaintext.Decode(data), err
}

// Read is [Parse] for a file. One that is missing is not found, which is no error.
func Read(path string, v any) (found bool, err error) {
	data, err := Text(path)
	if err != nil {
		return false, err
	}
	return Parse(path, data, v)
}

// Parse decodes the content of a file into v, past a byte order mark, comments and trailing commas.
// A blank file is not found, which is no error.
func Parse(name string, data []byte, v any) (found bool, err error) {
	data = plaintext.Decode(data)
	if len(bytes.TrimSpace(data)) == 0 {
		return false, nil
	}
	// hujson changes its argument, and refuses a comment that is not UTF-8.
	if standard, err := hujson.Standardize(append(bytes.ToValidUTF8(data, []byte("\ufffd")), '\n')); err == nil {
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

// Decode is [json.Unmarshal] with an error that names a wrong type in JSON's terms, not Go's.
func Decode(data []byte, v any) error {
	err := json.Unmarshal(data, v)
	wrong, ok := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case !ok:
		return err
	case wrong.Field == "":
		return fmt.Errorf("expected %s", kind(wrong.Type))
	}
	return fmt.Errorf("expected %s in %q", kind(wrong.Type), wrong.Field)
}

func kind(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "text in double quotes"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "a list in [ ]"
	case reflect.Map, reflect.Struct:
		return "an object in { }"
	}
	return "a number"
}

// A Scalar is text that may also be written as a number, which keeps its digits, or as a boolean.
type Scalar string

// UnmarshalJSON implements [json.Unmarshaler].
func (s *Scalar) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '"', 'n', '[', '{': // a list or an object gets the usual error
		return json.Unmarshal(data, (*string)(s))
	}
	*s = Scalar(data)
	return nil
}
