package dataset

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"skillrun/internal/lang/shape"
	"skillrun/internal/text/lazy"
	"skillrun/internal/text/term"
)

// maxHeaderRows is how far down the header may be, below a title and notes.
const maxHeaderRows = 10

var separatorLine = lazy.Regexp(`(?i)^"?sep=([^"\n])"?[,;\t]*\n`)

// A record is a row of a table that is not empty. Its number is the one that a spreadsheet shows.
type record struct {
	number, line int
	cells        []string
}

// A table is CSV text.
type table struct {
	text      string
	above     int // the lines of the file before the text
	separator rune
}

// tableRows reads CSV whose header names the fields.
func (r *reader) tableRows(text string) (rows []row, err error) {
	fields := r.item.Fields
	if r.item.Scalar() {
		fields = []shape.Field{{Name: r.Input, Type: r.item}}
	} else if r.item.Kind == shape.KindList {
		return nil, errors.New("is not JSON, which a list of lists must be")
	}
	t, headerAt, err := findHeader(text, fields)
	if err != nil {
		return nil, err
	}
	records, err := t.records()
	if err != nil {
		return nil, err
	}
	header := records[headerAt]
	if fields == nil {
		for _, name := range header.cells {
			if name != "" {
				fields = append(fields, shape.Field{Name: name, Type: r.item.Values()})
			}
		}
	}
	columns, err := columnsOf(fields, header)
	if err != nil {
		return nil, err
	}
	if headerAt > 0 {
		r.Warn(fmt.Sprintf("the header of %s is row %d, and what stands above it is not used", r.Name, header.number))
	}
	r.warnOfMisspelling(fields, header.cells)
	numbers := &notation{separator: t.separator}
	for _, rec := range records[headerAt+1:] {
		if slices.Equal(rec.cells, header.cells) && len(header.cells) > 1 { // files were joined
			continue
		}
		at, object := row{number: rec.number, line: rec.line}, map[string]any{}
		if len(rec.cells) > len(header.cells) && strings.Join(rec.cells[len(header.cells):], "") != "" {
			r.problem(at, "", fmt.Errorf("it has %d cells, and the header %d; put a cell that holds %q in double quotes", len(rec.cells), len(header.cells), t.separator))
			continue
		}
		for i, f := range fields {
			c := cell{notation: numbers}
			if column := columns[i]; column >= 0 && column < len(rec.cells) {
				c.text = rec.cells[column]
			} else if !f.Optional {
				r.problem(at, f.Name, fmt.Errorf("the row ends before it, after %s", term.Count(len(rec.cells), "cell")))
				object = nil
				break
			}
			if f.Type.Numeric() {
				numbers.observe(c.text)
			}
			object[f.Name] = c
		}
		if at.value = object; object != nil {
			rows = append(rows, r.tableRow(at, object))
		}
	}
	return rows, nil
}

// tableRow fits a row's cells to a shape that has no fields of its own.
func (r *reader) tableRow(at row, cells map[string]any) row {
	if r.item.Scalar() {
		at.value = cells[r.Input]
	} else if r.item.Kind != shape.KindObject {
		for name, c := range cells {
			cells[name] = c.(cell).text
		}
	}
	return at
}

// findHeader returns the table with the separator, and the index of the record, under which the most fields are named.
// Without fields, the first record is the header, and the separator is the one that divides it.
func findHeader(text string, fields []shape.Field) (best table, headerAt int, err error) {
	separators, above := []rune{',', ';', '\t', '|'}, 0
	if m := separatorLine().FindStringSubmatch(text); m != nil {
		separator, _ := utf8.DecodeRuneInString(m[1])
		text, separators, above = text[len(m[0]):], []rune{separator}, 1
	}
	var bestScore [2]int
	for _, separator := range separators {
		t := table{text, above, separator}
		top, _ := t.read(true, maxHeaderRows) // the whole is read strictly later
		for i, rec := range top {
			score := [2]int{0, len(rec.cells)}
			for _, f := range fields {
				score[0] += min(1, len(spellings(f.Name, rec.cells)))
			}
			switch {
			case i > 0 && score[0] <= bestScore[0]:
			case fields == nil && score[1] > 1 && bestScore[1] > 1:
				return t, 0, fmt.Errorf("has both %q and %q in its header; name the one that divides its cells in a first line, as in sep=;", best.separator, separator)
			case slices.Compare(score[:], bestScore[:]) > 0:
				best, headerAt, bestScore = t, i, score
			}
		}
	}
	if best.separator == 0 {
		return best, 0, errors.New("has no header; its first row must name the columns")
	}
	return best, headerAt, nil
}

// columnsOf returns the index of each field's column, or -1 for an optional field without one.
func columnsOf(fields []shape.Field, header record) (columns []int, err error) {
	var missing, all []string
	for _, f := range fields {
		found := spellings(f.Name, header.cells)
		if len(found) > 1 {
			return nil, fmt.Errorf("has %q in both columns %d and %d of row %d; rename or remove one", f.Name, found[0]+1, found[1]+1, header.number)
		} else if found == nil && !f.Optional {
			missing = append(missing, f.Name)
		}
		columns, all = append(columns, append(found, -1)[0]), append(all, f.Name)
	}
	if missing == nil && slices.Max(append(columns, -1)) < 0 {
		missing = all
	}
	if missing != nil {
		return nil, fmt.Errorf("has no column %q; its header, row %d, has %.200q, and must name the columns as the shape does: %s",
			missing[0], header.number, strings.Join(header.cells, ", "), strings.Join(all, ", "))
	}
	return columns, nil
}

// records reads the whole table. A quote inside a cell, as in 5" disk, is text, unless that would join lines: it may then be one that was never closed.
func (t table) records() ([]record, error) {
	records, err := t.read(false, -1)
	wrong, ok := errors.AsType[*csv.ParseError](err)
	if !ok {
		return records, err
	}
	if errors.Is(err, csv.ErrBareQuote) {
		records, err = t.read(true, -1)
		if err == nil && !slices.ContainsFunc(records, func(rec record) bool { return strings.Contains(strings.Join(rec.cells, ""), "\n") }) {
			return records, nil
		}
	}
	return nil, fmt.Errorf(`has a stray or unclosed quote in the row that begins in line %d; put such a cell in double quotes, and write a quote inside it as ""`, t.above+wrong.StartLine)
}

// read returns up to limit records, or all for -1. It trims the spaces around a cell that is not in quotes.
func (t table) read(lazyQuotes bool, limit int) (records []record, err error) {
	in := csv.NewReader(strings.NewReader(t.text))
	in.Comma, in.FieldsPerRecord, in.LazyQuotes, in.TrimLeadingSpace = t.separator, -1, lazyQuotes, t.separator != '\t' && t.separator != ' '
	lines, breaksInCells := strings.Split(t.text, "\n"), 0
	for len(records) != limit {
		cells, err := in.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return records, err
		}
		first, _ := in.FieldPos(0)
		rec := record{first - breaksInCells, t.above + first, cells}
		for i, text := range cells {
			breaksInCells += strings.Count(text, "\n")
			if line, column := in.FieldPos(i); !strings.HasPrefix(lines[line-1][min(column-1, len(lines[line-1])):], `"`) {
				cells[i] = strings.TrimSpace(text)
			}
		}
		if strings.TrimSpace(strings.Join(cells, "")) != "" {
			records = append(records, rec)
		}
	}
	return records, nil
}
