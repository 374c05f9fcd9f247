package store

// lockForChildren does nothing, as a child inherits no lock on Windows.
func lockForChildren(string) (unlock func()) { return func() {} }
