package safefile_test

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/mcps/mcps/internal/store/safefile"
	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestAFileKeepsItsOwnerModeAndLinks(t *testing.T) {
	owner := os.Getuid()
	if owner == 0 {
		owner = 1234
	}
	for _, link := range []func(string, string) error{os.Symlink, os.Link} {
		dir := servetest.Folder(t, servetest.Files{"file": "the old content"})
		file, other := filepath.Join(dir, "file"), filepath.Join(dir, "other")
		servetest.Must(t, errors.Join(os.Chown(file, owner, -1), os.Chmod(file, 0o751), link(file, other)))
		servetest.Must(t, safefile.Write(other, []byte("new"), 0o600))
		var stat syscall.Stat_t
		servetest.Must(t, syscall.Stat(file, &stat))
		left, err := os.ReadDir(dir)
		servetest.Must(t, err)
		servetest.Equal(t, []any{servetest.Read(t, file), int(stat.Uid), stat.Mode & 0o777, len(left)}, []any{"new", owner, uint32(0o751), 2})
	}
}
