package store

import (
	"cmp"
	"encoding/json"
)

// A scanner is one row of a query's answer.
type scanner interface{ Scan(...any) error }

// eachRow runs a query and calls do with each row, until that fails. Its error is explained.
func (s *Store) eachRow(do func(scanner) error, text string, args ...any) error {
	rows, err := s.db.Query(text, args...)
	if err != nil {
		return s.explain(err)
	}
	defer rows.Close()
	for err == nil && rows.Next() {
		err = do(rows)
	}
	return s.explain(cmp.Or(err, rows.Err()))
}

// query returns all rows, as scan reads them.
func query[T any](s *Store, scan func(scanner) (T, error), text string, args ...any) (all []T, err error) {
	add := func(row scanner) error {
		value, err := scan(row)
		all = append(all, value)
		return err
	}
	if err := s.eachRow(add, text, args...); err != nil {
		return nil, err
	}
	return all, nil
}

func scanText(row scanner) (text string, err error) {
	err = row.Scan(&text)
	return text, err
}

// column copies a payload into the form in which it is stored. An empty payload is NULL.
func column(payload json.RawMessage) any {
	if len(payload) == 0 {
		return nil
	}
	return string(payload)
}
