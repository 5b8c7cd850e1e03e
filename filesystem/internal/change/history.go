package change

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/store/datadir"
	"github.com/mcps/mcps/internal/store/safefile"
	"github.com/mcps/mcps/internal/system/roots"
)

const (
	maxRecords = 500
	maxHistory = 256 << 20
	maxAge     = 7 * 24 * time.Hour
	// nameForm is a record's time in nanoseconds, a hash of its caller, its size, and the version of the format.
	nameForm = "%020d-%016x-%d.v1"
	// unfinished starts the name of a record that is being written.
	unfinished = "unfinished-"
)

// A history is a folder that all of a user's servers share. Each record is one file: a gob,
// which unlike JSON keeps any path exactly, and then the old content of its steps.
type history struct {
	folder string
}

// Describe checks that the history can be saved, for doctor.
func (c *Changer) Describe(context.Context) (string, error) {
	return "undo keeps old content in " + c.history.folder, datadir.CheckWritable(c.history.folder)
}

// An entry is what a record's name says, so that the bounds can be kept without opening any.
type entry struct {
	name   string
	time   int64
	caller uint64
	size   int64
}

func callerHash(caller string) uint64 {
	sum := sha256.Sum256([]byte(caller))
	return binary.BigEndian.Uint64(sum[:])
}

// prune removes the records that are out of bounds once a caller adds so many bytes, and returns the rest, newest first.
// Each caller has bounds of its own, so that a busy one does not erase another's history.
func (h history) prune(caller string, adding int64) (kept []entry) {
	files, _ := os.ReadDir(h.folder) // there is none before the first change
	counts := map[uint64]int{}
	sizes := map[uint64]int64{callerHash(caller): adding}
	for _, file := range slices.Backward(files) {
		e := entry{name: file.Name()}
		if strings.HasPrefix(e.name, unfinished) {
			if info, err := file.Info(); err == nil && time.Since(info.ModTime()) > time.Hour {
				h.remove(e.name) // its writer was killed
			}
			continue
		}
		if id, isSession := strings.CutPrefix(e.name, running); isSession {
			if info, err := file.Info(); err == nil && time.Since(info.ModTime()) > maxAge && !isRunning(h.folder, id) {
				h.remove(e.name) // its server was killed
			}
			continue
		}
		if _, err := fmt.Sscanf(e.name, nameForm, &e.time, &e.caller, &e.size); err != nil {
			continue
		}
		counts[e.caller]++
		sizes[e.caller] += e.size
		if counts[e.caller] > maxRecords || sizes[e.caller] > maxHistory || time.Since(time.Unix(0, e.time)) > maxAge {
			h.remove(e.name)
			continue
		}
		kept = append(kept, e)
	}
	return kept
}

func (h history) remove(name string) {
	if name != "" {
		_ = os.Remove(filepath.Join(h.folder, name)) // another process may have
	}
}

func (h history) has(name string) bool {
	_, err := os.Stat(filepath.Join(h.folder, name))
	return err == nil
}

// add saves a record, whole or not at all, and returns its name.
func (h history) add(caller string, r *record) (name string, err error) {
	if err := safefile.MakeFolder(h.folder, 0o700); err != nil {
		return "", err
	}
	file, err := os.CreateTemp(h.folder, unfinished)
	if err != nil {
		return "", err
	}
	defer os.Remove(file.Name())
	err = r.write(file)
	size, _ := file.Seek(0, io.SeekCurrent)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return "", err
	}
	name = h.nextName(caller, size)
	if err := os.Rename(file.Name(), filepath.Join(h.folder, name)); err != nil {
		return "", err
	}
	if folder, err := roots.Anywhere(h.folder); err == nil {
		safefile.SyncFolder(folder)
	}
	return name, nil
}

func (h history) nextName(caller string, size int64) string {
	now := time.Now().UnixNano()
	if earlier := h.prune(caller, size); len(earlier) > 0 {
		now = max(now, earlier[0].time+1) // the clock may be coarse, or have been set back
	}
	return fmt.Sprintf(nameForm, now, callerHash(caller), size)
}

// addMark notes a change that was not kept. On a full disk that is an empty file, which needs no room.
func (h history) addMark(caller string, r *record) (name string, err error) {
	name, err = h.add(caller, r)
	if err == nil || len(h.prune(caller, 0)) == 0 { // with no earlier change, undo has none to take in its place
		return name, nil
	}
	name = h.nextName(caller, 0)
	if err := os.WriteFile(filepath.Join(h.folder, name), nil, 0o600); err != nil {
		return "", fmt.Errorf("the history cannot even note it, so undo would take back another change in its place: %w", err)
	}
	return name, nil
}

func (r *record) write(file io.Writer) error {
	out := bufio.NewWriter(file)
	if err := gob.NewEncoder(out).Encode(r); err != nil {
		return err
	}
	for _, s := range r.keptSteps() {
		_, _ = out.WriteString(s.content) // Flush reports it
	}
	return out.Flush()
}

// keptSteps returns the steps whose old content is in the history.
func (r *record) keptSteps() []*step {
	return slices.DeleteFunc(slices.Clone(r.Steps), func(s *step) bool { return r.TooLarge || s.Appends || s.Before.Size == 0 })
}

// last returns the newest of a caller's records that is wanted, with its content, or nil.
func (h history) last(caller string, wanted func(*record) bool) (name string, r *record, err error) {
	for _, e := range h.prune(caller, 0) {
		if e.caller != callerHash(caller) {
			continue
		}
		r, err := h.read(e.name, wanted)
		if errors.Is(err, os.ErrNotExist) {
			continue // another process has just removed it
		}
		if errors.Is(err, errDamaged) {
			h.remove(e.name)
		}
		if r != nil || err != nil {
			return e.name, r, err
		}
	}
	return "", nil, nil
}

var errDamaged = errors.New("the history's copy of a change is damaged, and has been dropped; undo again to take back the one before it")

func (h history) read(name string, wanted func(*record) bool) (*record, error) {
	file, err := os.Open(filepath.Join(h.folder, name))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	in := bufio.NewReader(file) // given this, gob reads no further than it must
	var r record
	if _, err := in.Peek(1); errors.Is(err, io.EOF) {
		r = record{Action: "change", TooLarge: true} // an empty mark
	} else if gob.NewDecoder(in).Decode(&r) != nil {
		return nil, errDamaged
	}
	if !wanted(&r) {
		return nil, nil
	}
	for _, s := range r.keptSteps() {
		var content strings.Builder
		_, err := io.CopyN(&content, in, s.Before.Size)
		s.content = content.String()
		read := s.Before
		read.setContent(s.content)
		if err != nil || !read.holdsSame(s.Before) {
			return nil, errDamaged
		}
	}
	return &r, nil
}
