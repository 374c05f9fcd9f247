package dataset

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"skillrun/internal/lang/shape"
)

// jsonRows reads JSON values, one after another. Each is a row or a list of rows, as the pages of an API are.
func (r *reader) jsonRows(text string) (rows []row, err error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	line, offset := 1, 0
	// next moves to the start of the next value, and returns the text from there.
	next := func() string {
		rest := strings.TrimLeft(text[decoder.InputOffset():], ", \t\r\n")
		line, offset = line+strings.Count(text[offset:len(text)-len(rest)], "\n"), len(text)-len(rest)
		return rest
	}
	readRow := func() error {
		var value any
		err := decoder.Decode(&value)
		rows = append(rows, row{len(rows) + 1, line, r.withFieldNames(value)})
		return err
	}
	for err == nil && strings.TrimSpace(text[decoder.InputOffset():]) != "" {
		if rest := next(); !strings.HasPrefix(rest, "[") || r.isRow(rest) {
			err = readRow()
			continue
		}
		for _, err = decoder.Token(); err == nil && decoder.More(); {
			next()
			err = readRow()
		}
		if err == nil {
			_, err = decoder.Token()
		}
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, fmt.Errorf("ends in the middle of its JSON, in the value that begins in line %d; was it cut off?", line)
	} else if err != nil {
		return nil, fmt.Errorf("is not JSON, in the value that begins in line %d: %w", line, err)
	}
	if len(rows) > 0 {
		first, _ := rows[0].value.(map[string]any)
		r.warnOfMisspelling(r.item.Fields, slices.Sorted(maps.Keys(first)))
	}
	return rows, nil
}

// isRow reports whether the list that a text opens is one row, and not a list of them: it is nested no deeper than a row.
func (r *reader) isRow(text string) bool {
	for t := r.item; t.Kind == shape.KindList; t = t.Elem {
		if text = strings.TrimSpace(text[1:]); !strings.HasPrefix(text, "[") {
			return t != r.item || !strings.HasPrefix(text, "]")
		}
	}
	return false
}

// withFieldNames spells an object's keys as the shape does.
func (r *reader) withFieldNames(value any) any {
	object, _ := value.(map[string]any)
	for _, f := range r.item.Fields {
		if _, has := object[f.Name]; !has {
			keys := slices.Collect(maps.Keys(object))
			if found := spellings(f.Name, keys); len(found) == 1 {
				object[f.Name] = object[keys[found[0]]]
			}
		}
	}
	return value
}
