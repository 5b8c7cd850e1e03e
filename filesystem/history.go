package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/store/datadir"
)

// permanence is taken by every tool that changes a file. It is rarely needed, so only a refusal names it.
type permanence struct {
	Permanent bool `json:"permanent,omitempty" is:"unlisted" help:"Go ahead even if it cannot be undone"`
}

// stateFolder returns the folder that holds undo's history. A container's user often has
// no home that can be written, and could then change nothing, so the temporary folder stands in.
func stateFolder(environ settings.Environ) string {
	folder := datadir.State(environ)
	if folder != "" {
		err := datadir.CheckWritable(filepath.Join(folder, historyFolder))
		if !errors.Is(err, fs.ErrPermission) && !errors.Is(err, syscall.EROFS) {
			return folder
		}
	}
	folder = filepath.Join(os.TempDir(), fmt.Sprint("mcps-state-", os.Getuid()))
	_ = os.Mkdir(folder, 0o700) // an earlier run may have made it
	// Another user may have been there first. Only the owner can change a folder's mode.
	if info, err := os.Lstat(folder); err == nil && info.IsDir() && os.Chmod(folder, 0o700) == nil {
		return folder
	}
	if own, err := os.MkdirTemp("", "mcps-state-"); err == nil {
		return own
	}
	return filepath.Join(os.DevNull, "mcps") // nothing can be saved there, and each change will say so
}
