package store

// Spare keeps Prune from a run that goes on without a process here, until it is released.
func (s *Store) Spare(id string) (release func(), err error) {
	lock, err := s.lock(id)
	if err != nil {
		return nil, s.explain(err)
	}
	return func() { lock.Close() }, nil
}

// Remove removes a file or a folder that runs kept outside the store, and counts its bytes.
func (p *Pruned) Remove(path string) error { return removeFolder(path, p) }
