package store

// lockAcrossExec does nothing, as a child inherits no lock on Windows.
func lockAcrossExec(string) (unlock func()) { return func() {} }
