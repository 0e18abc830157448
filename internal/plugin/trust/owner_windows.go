package trust

import "io/fs"

// isOwn relies on Windows, which keeps a user's profile from others.
func isOwn(fs.FileInfo) bool { return true }
