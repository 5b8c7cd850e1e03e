package change

import "os"

// isLockedElsewhere is false because Windows cannot lock a folder.
func isLockedElsewhere(*os.File) bool { return false }
