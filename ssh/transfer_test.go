package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestTransfers(t *testing.T) {
	t.Parallel()
	d := startSSHD(t)
	text := strings.Repeat("\x00\xffdata\n", 100_000)
	d.write("local/a b", text)
	d.write("local/big", text+text)
	d.write("far/old", "old")
	servetest.Must(t, errors.Join(os.Chmod(d.path("far/old"), 0o750), os.Symlink("old", d.path("far/link")),
		os.Symlink(d.dir, d.path("local/out"))))
	c := d.client("SSH_ROOTS="+d.path("local"), "SSH_MAX_FILE_MIB=1")

	sent := servetest.Get[transferResult](c, "upload", args{"local_path": "a b", "remote_path": "~/far"})
	servetest.Equal(t, []any{sent.RemotePath, sent.Bytes, d.read("far/a b") == text}, []any{d.path("far/a b"), int64(len(text)), true})
	c.Fail("upload", args{"local_path": "a b", "remote_path": "far/link"}, "overwrite=true")
	c.OK("upload", args{"local_path": "a b", "remote_path": "far/link", "overwrite": true})
	info, err := os.Stat(d.path("far/old"))
	servetest.Must(t, err)
	servetest.Equal(t, []any{info.Mode(), info.Size()}, []any{os.FileMode(0o750), int64(len(text))})

	c.OK("download", args{"local_path": "new/", "remote_path": "far/old"})
	servetest.Equal(t, d.read("local/new/old") == text, true)
	c.Fail("download", args{"local_path": "big", "remote_path": "far/old"}, "overwrite=true")
	c.Fail("download", args{"local_path": "big", "remote_path": "far/none", "overwrite": true}, "does not exist")
	c.Fail("download", args{"local_path": "x", "remote_path": "far"}, "not an ordinary file")
	c.Fail("upload", args{"local_path": "big", "remote_path": "far"}, "SSH_MAX_FILE_MIB")
	c.Fail("upload", args{"local_path": "a b", "remote_path": "none/x"}, "cannot make a file")
	for _, outside := range []string{"../key", "out/key"} {
		c.Fail("upload", args{"local_path": outside, "remote_path": "far/x"}, "SSH_ROOTS")
		c.Fail("download", args{"local_path": outside, "remote_path": "far/old", "overwrite": true}, "SSH_ROOTS")
	}
	servetest.Equal(t, d.client().Tools(), []string{"execute_script", "list_hosts"})
}

func TestATransferThatTimesOutLeavesTheOldFile(t *testing.T) {
	t.Parallel()
	d := startSSHD(t)
	d.write("files/old", "old")
	d.write("files/huge", "")
	servetest.Must(t, os.Truncate(d.path("files/huge"), 8<<30))
	c := d.client("SSH_ROOTS=" + d.path("files"))
	run(c, "true")
	c.Fail("upload", args{"local_path": "huge", "remote_path": "files/old", "overwrite": true, "timeout": 1}, "timed out")
	c.Fail("download", args{"local_path": "old", "remote_path": "files/huge", "overwrite": true, "timeout": 1}, "timed out")
	left, err := filepath.Glob(d.path("files/*"))
	servetest.Must(t, err)
	servetest.Equal(t, left, []string{d.path("files/huge"), d.path("files/old")})
	servetest.Equal(t, d.read("files/old"), "old")
}
