package change

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/roots"
	"github.com/mcps/mcps/internal/testing/servetest"
)

func placeIn(t *testing.T, dir, name string) roots.Place {
	t.Helper()
	place, err := roots.Anywhere(filepath.Join(dir, name))
	servetest.Must(t, err)
	return place
}

func newChanger(t *testing.T) *Changer {
	t.Helper()
	anywhere, err := roots.Open("ROOTS", nil, nil)
	servetest.Must(t, err)
	return New(anywhere, t.TempDir())
}

func TestOneCallerCannotUndoAnothersChange(t *testing.T) {
	c := newChanger(t)
	place := placeIn(t, t.TempDir(), "a")
	ann, bob := tool.WithCaller(t.Context(), "ann"), tool.WithCaller(t.Context(), "bob")
	_, err := c.Write(ann, "write", File{Place: place, Content: "x"})
	servetest.Must(t, err)
	for _, paths := range [][]string{nil, {place.Path}} {
		_, err := c.Undo(bob, paths...)
		servetest.Equal(t, err, ErrNoChange)
	}
	_, err = c.Undo(ann)
	servetest.Equal(t, err, nil)
}

func TestTheHistoryIsBoundedInCountSizeAndAge(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newChanger(t).history
		for i := range int64(maxRecords + 5) {
			name := fmt.Sprintf(nameForm, time.Now().UnixNano()+i, callerHash(""), 100)
			servetest.Must(t, os.WriteFile(filepath.Join(h.folder, name), nil, 0o600))
		}
		servetest.Equal(t, len(h.prune("", 0)), maxRecords)
		servetest.Equal(t, len(h.prune("another", maxHistory)), maxRecords)
		servetest.Equal(t, len(h.prune("", maxHistory-300)), 3)
		time.Sleep(maxAge + time.Second)
		h.prune("", 0)
		left, err := os.ReadDir(h.folder)
		servetest.Equal(t, []any{len(left), err}, []any{0, nil})
	})
}

func TestADamagedCopyIsNeverRestored(t *testing.T) {
	c := newChanger(t)
	dir := servetest.Folder(t, servetest.Files{"a": "old"})
	_, err := c.Write(t.Context(), "write", File{Place: placeIn(t, dir, "a"), Content: "new"})
	servetest.Must(t, err)
	saved := filepath.Join(c.history.folder, c.history.prune("", 0)[0].name)
	content := servetest.Read(t, saved)
	servetest.Must(t, os.WriteFile(saved, []byte(content[:len(content)-1]+"X"), 0o600))
	_, err = c.Undo(t.Context())
	servetest.Equal(t, []any{err, servetest.Read(t, dir, "a")}, []any{errDamaged, "new"})
}

func TestAMoveByCopyLeavesWhatWasWrittenMeanwhile(t *testing.T) {
	dir := servetest.Folder(t, servetest.Files{"from/same": "1", "from/sub/changed": "1", "from/more/same": "1"})
	from := placeIn(t, dir, "from")
	original, err := copyTree(t.Context(), from, placeIn(t, dir, "to"))
	servetest.Must(t, err)
	for _, name := range []string{"sub/changed", "more/added"} {
		servetest.Must(t, os.WriteFile(filepath.Join(from.Path, name), []byte("22"), 0o644))
	}
	servetest.Equal(t, errors.Is(original.remove(t.Context(), from), errWrittenMeanwhile), true)
	for name, stays := range map[string]bool{"sub/changed": true, "more/added": true, "same": false, "more/same": false} {
		_, err := from.Child(name).Stat()
		servetest.Equal(t, err == nil, stays)
	}
}

func TestAFileThatWasSavedMeanwhileIsKept(t *testing.T) {
	c := newChanger(t)
	dir := servetest.Folder(t, servetest.Files{"a": "old", "b": "saved"})
	a, b := placeIn(t, dir, "a"), placeIn(t, dir, "b")
	_, err := c.Write(t.Context(), "replace", File{Place: a, Content: "new", Base: new("old")}, File{Place: b, Base: new("old")})
	servetest.Contains(t, fmt.Sprint(err), "meanwhile")
	before, _, err := look(a, MaxKept)
	servetest.Must(t, err)
	servetest.Contains(t, fmt.Sprint(put(b, before, "new", false, holds(b, before))), "meanwhile")
	servetest.Equal(t, servetest.Read(t, dir, "a")+servetest.Read(t, dir, "b"), "oldsaved")
}
