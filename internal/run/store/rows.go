package store

import (
	"cmp"
	"encoding/json"
	"iter"
)

// A scanner is one row of a query's answer.
type scanner interface{ Scan(...any) error }

// query yields each row as scan reads it. An error comes last, explained.
func query[T any](s *Store, scan func(scanner) (T, error), text string, args ...any) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var row T
		rows, err := s.db.Query(text, args...)
		if err != nil {
			yield(row, s.explain(err))
			return
		}
		defer rows.Close()
		for rows.Next() {
			if row, err = scan(rows); err != nil {
				break
			}
			if !yield(row, nil) {
				return
			}
		}
		if err := cmp.Or(err, rows.Err()); err != nil {
			yield(row, s.explain(err))
		}
	}
}

func collect[T any](rows iter.Seq2[T, error]) ([]T, error) {
	var all []T
	for row, err := range rows {
		if err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, nil
}

func scanText(row scanner) (text string, err error) {
	err = row.Scan(&text)
	return text, err
}

// column copies a payload into the form in which it is stored. No payload is NULL.
func column(payload json.RawMessage) any {
	if len(payload) == 0 {
		return nil
	}
	return string(payload)
}
