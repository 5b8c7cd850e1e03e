package main

import (
	"errors"
	"fmt"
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
	c.Fail("download", args{"local_path": "x", "remote_path": os.DevNull}, "neither an ordinary file nor a folder")
	c.Fail("upload", args{"local_path": "big", "remote_path": "far"}, "SSH_MAX_FILE_MIB")
	c.Fail("upload", args{"local_path": "a b", "remote_path": "none/x"}, "cannot make a file")
	for _, outside := range []string{"../key", "out/key"} {
		c.Fail("upload", args{"local_path": outside, "remote_path": "far/x"}, "SSH_ROOTS")
		c.Fail("download", args{"local_path": outside, "remote_path": "far/old", "overwrite": true}, "SSH_ROOTS")
	}
	servetest.Lacks(t, strings.Join(d.client().Tools(), " "), "upload", "download")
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

func TestFolders(t *testing.T) {
	t.Parallel()
	d := startSSHD(t)
	for i := range 30 {
		d.write(fmt.Sprintf("local/site/deep/er/%d é", i), fmt.Sprint(i))
	}
	d.write("local/site/run", "#!/bin/sh")
	servetest.Must(t, os.Chmod(d.path("local/site/run"), 0o755))
	servetest.Must(t, os.Mkdir(d.path("local/site/empty"), 0o755))
	servetest.Must(t, os.Symlink(d.path("key"), d.path("local/site/link")))
	c := d.client("SSH_ROOTS=" + d.path("local"))

	sent := servetest.Get[transferResult](c, "upload", args{"local_path": "site", "remote_path": "www"})
	servetest.Equal(t, []any{sent.RemotePath, sent.Files, sent.Skipped, sent.Bytes}, []any{d.path("www"), 31, 1, int64(59)})
	servetest.Contains(t, sent.Note.String(), "not copied", "link")
	servetest.Equal(t, run(c, "cd ~/www; ls; stat -c %a run deep").Stdout, "deep\nempty\nrun\n755\n700\n")

	d.write("local/site/new", "new")
	c.Fail("upload", args{"local_path": "site/.", "remote_path": "www"}, "overwrite=true", "nothing was copied")
	servetest.Equal(t, d.read("www/new"), "")
	c.OK("upload", args{"local_path": "site/.", "remote_path": "www", "overwrite": true})

	servetest.Must(t, os.Symlink("/", d.path("www/all")))
	got := servetest.Get[transferResult](c, "download", args{"local_path": "back/", "remote_path": "www/"})
	servetest.Equal(t, []any{got.LocalPath, got.Files, got.Skipped}, []any{d.path("local/back/www"), 32, 1})
	servetest.Equal(t, run(c, "cd; rm www/all; diff -r www local/back/www").Success, true)

	d.write("www/link/x", "")
	c.Fail("download", args{"local_path": "site", "remote_path": "www/.", "overwrite": true}, "link exists, and is not a folder")
}

func TestAGreetingBeforeSFTPIsNamed(t *testing.T) {
	t.Parallel()
	server := servetest.Program(t, "sftp-server", "/usr/lib/openssh", "/usr/libexec/openssh", "/usr/libexec")
	for next, works := range map[string]bool{"exec " + server: true, "exit": false} {
		d := startSSHD(t, "ForceCommand echo Welcome; "+next)
		d.write("a", "hi")
		reply := d.client("SSH_ROOTS="+d.dir).Call(t.Context(), "upload", args{"local_path": "a", "remote_path": d.path("b")})
		servetest.Contains(t, reply.Text, "Welcome", ".bashrc")
		servetest.Equal(t, d.read("b") == "hi", works)
	}
}
