package store

// Entries returns the journal of a run, the newest entry last, without taking the run up.
func (s *Store) Entries(id string) ([]Entry, error) {
	run, err := s.read(id)
	if err != nil {
		return nil, s.explain(err)
	}
	return collect(query(s, scanEntry, selectEntries+" ORDER BY rowid", run.number))
}

// Folder is where a run's own files are, if it has any.
func (s *Store) Folder(id string) string { return s.path(runsFolder, id) }
