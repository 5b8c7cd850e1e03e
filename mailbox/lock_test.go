package main

import (
	"context"
	"path/filepath"
	"testing"

	"github.com/mcps/mcps/internal/store/filelock"
	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestMailDoesNotWaitOutALockOnTheRecordOfVisits(t *testing.T) {
	path := filepath.Join(t.TempDir(), "mailbox.json")
	release, err := filelock.New(path + ".agents.lock").Write(t.Context())
	servetest.Must(t, err)
	defer release()
	ctx, cancel := context.WithTimeout(t.Context(), filelock.Patience)
	defer cancel()
	reply := as(t, "a", "MAILBOX_FILE_PATH="+path).Call(ctx, "send_message", args{"recipient": "b", "content": "hello"})
	servetest.Equal(t, reply.IsError, false)
	servetest.Contains(t, servetest.Read(t, path), "hello")
}
