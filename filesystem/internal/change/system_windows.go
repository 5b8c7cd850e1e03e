package change

import (
	"io/fs"
	"os"
)

// isLockedElsewhere is false because Windows cannot lock a folder.
func isLockedElsewhere(*os.File) bool { return false }

// owner names none: a new file inherits its folder's access list.
func owner(fs.FileInfo) (user, group int) { return -1, -1 }
