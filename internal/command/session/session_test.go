package session

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/proc"
	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestSessionsAreLimitedAndApartForEachCaller(t *testing.T) {
	var store Store
	open := func(caller, name string) (*Session, string) {
		s, note, release, err := store.Open(tool.WithCaller(t.Context(), caller), name)
		if err != nil {
			return nil, err.Error()
		}
		release()
		return s, note
	}
	first, _ := open("a", "0")
	other, note := open("b", "0")
	servetest.Equal(t, []any{first == other, note}, []any{false, `Session "0" is new.`})
	for i := range MaxSessions {
		open("a", fmt.Sprint(i))
	}
	open("a", "0")
	_, note = open("a", "one more")
	servetest.Contains(t, note, `"1", the longest unused, was dropped`)
	_, note = open("a", "1")
	servetest.Contains(t, note, "nothing was run")
	_, note = open("a", "1")
	servetest.Contains(t, note, "is new")
	again, _ := open("b", "0")
	servetest.Equal(t, again == other, true)
}

func TestASessionServesOneCallAtATime(t *testing.T) {
	var store Store
	_, _, release, err := store.Open(t.Context(), "s")
	servetest.Must(t, err)
	defer release()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, _, _, err = store.Open(ctx, "s")
	servetest.Contains(t, err.Error(), "still running")
}

func TestAnyValueIsReportedExactly(t *testing.T) {
	shells := []string{servetest.Program(t, "dash"), servetest.Program(t, "bash"), filepath.Join(t.TempDir(), "sh")}
	servetest.Must(t, os.Symlink(servetest.Program(t, "busybox"), shells[2]))
	servetest.Property(t, func(rt *rapid.T) {
		bytes := rapid.OneOf(rapid.ByteRange(1, 255), rapid.SampledFrom([]byte("'\"\\\n $")))
		value := string(rapid.SliceOf(bytes).Draw(rt, "value"))
		report, err := NewReport("", nil)
		servetest.Must(t, err)
		defer report.Close()
		cmd := exec.Command(rapid.SampledFrom(shells).Draw(rt, "shell"), "-c", report.Wrap("cd /; unset GONE; export V="+proc.Quote(value)))
		cmd.Env = []string{"GONE=1", "KEPT=1", "OLDPWD=/", "PATH=/bin"}
		cmd.Dir = "/"
		servetest.Must(t, cmd.Run())
		state, err := report.Read()
		servetest.Must(t, err)
		s := &Session{changes: map[string]*string{}}
		s.KeepVariables(cmd.Env, state)
		servetest.Equal(t, s.Environ(cmd.Env), []string{"KEPT=1", "OLDPWD=/", "PATH=/bin", "V=" + value})
	})
}
