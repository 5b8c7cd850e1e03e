package change

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"

	"github.com/mcps/mcps/internal/store/safefile"
)

// running starts the name of a session's lock file.
const running = "running-"

// A session is one run of a server. From its first change on it holds a lock, which
// tells other servers that its changes are not theirs to undo. A kill frees that too.
type session struct {
	id, folder string

	mu   sync.Mutex
	lock *flock.Flock
}

func newSession(folder string) *session {
	id := rand.Text()
	return &session{id: id, folder: folder, lock: flock.New(filepath.Join(folder, running+id))}
}

func (s *session) begin() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.lock.Locked() {
		return nil
	}
	if err := safefile.MakeFolder(s.folder, 0o700); err != nil {
		return err
	}
	_ = s.lock.Lock() // on a disk without locks, isRunning takes the session for a running one
	return nil
}

func (s *session) end() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	err := s.lock.Close()
	_ = os.Remove(s.lock.Path()) // a session that changed nothing has none
	return err
}

// isRunning errs toward yes.
func isRunning(folder, id string) bool {
	lock := flock.New(filepath.Join(folder, running+id), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return !free && !errors.Is(err, fs.ErrNotExist)
}
