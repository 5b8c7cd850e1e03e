package safefile

import (
	"io/fs"
	"os"
	"syscall"
)

func hasOtherLinks(file *os.File, _ fs.FileInfo) bool {
	var info syscall.ByHandleFileInformation
	return syscall.GetFileInformationByHandle(syscall.Handle(file.Fd()), &info) == nil && info.NumberOfLinks > 1
}

// CopyAttributes has nothing to do: the new file inherits its folder's access list.
func CopyAttributes(_, _ *os.File) error { return nil }
