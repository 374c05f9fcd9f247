package paths

import "io/fs"

// Owner returns whose a file is, on a system that says so with numbers.
func Owner(fs.FileInfo) (uid, gid int, ok bool) { return 0, 0, false }
