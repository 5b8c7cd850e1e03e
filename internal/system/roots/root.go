package roots

import (
	"errors"
	"io/fs"
	"os"
	"sync"
)

// A root is the folder at a path. An os.Root follows its folder when that is
// renamed, out of what was allowed, so it is opened again whenever the two have parted.
type root struct {
	path string

	mu     sync.Mutex
	opened *os.Root
	info   fs.FileInfo // of opened
}

// current returns the folder that is at the path now.
func (r *root) current() (*os.Root, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	now, err := os.Lstat(r.path)
	if err != nil {
		return nil, err
	}
	if r.opened != nil && os.SameFile(now, r.info) {
		return r.opened, nil
	}
	opened, err := os.OpenRoot(r.path)
	if err != nil {
		return nil, err
	}
	info, err := opened.Stat(".")
	if err == nil && !os.SameFile(now, info) {
		err = errors.New("a link stands in its place")
	}
	if err != nil {
		return nil, errors.Join(err, opened.Close())
	}
	// A call may still be using the old one, which is closed when it is collected.
	r.opened = opened
	r.info = info
	return opened, nil
}

func (r *root) close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.opened.Close()
}
