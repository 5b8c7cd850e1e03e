package filelock

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/mcps/mcps/internal/testing/servetest"
)

// A hard link, like a mount, is one file with two places for its lock file.
func TestTwoNamesOfOneFileTakeTurns(t *testing.T) {
	one, other := filepath.Join(servetest.Folder(t, servetest.Files{"s": ""}), "s"), filepath.Join(t.TempDir(), "s")
	servetest.Must(t, os.Link(one, other))
	release, err := Guard(one).Write(t.Context())
	servetest.Must(t, err)

	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	waiter := Guard(other)
	_, err = waiter.Read(ctx)
	servetest.Equal(t, err, context.DeadlineExceeded)

	release()
	release, err = waiter.Write(t.Context())
	servetest.Must(t, err)
	release()
}

// A link to an open descriptor, like a mount, goes on leading to a file that has been replaced.
func TestAFileThatWasReplacedBehindItsPathIsRefused(t *testing.T) {
	folder := servetest.Folder(t, servetest.Files{"source": "old", "new": "new"})
	source, err := os.Open(filepath.Join(folder, "source"))
	servetest.Must(t, err)
	defer source.Close()
	path := filepath.Join(folder, "mounted")
	servetest.Must(t, os.Symlink(fmt.Sprint("/proc/self/fd/", source.Fd()), path))
	release, err := Guard(path).Write(t.Context())
	servetest.Must(t, err)
	release()

	servetest.Must(t, os.Rename(filepath.Join(folder, "new"), source.Name()))
	_, err = Guard(path).Write(t.Context())
	servetest.Contains(t, fmt.Sprint(err), "mount its folder instead")
}
