package change

import (
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/store/safefile"
	"github.com/mcps/mcps/internal/system/roots"
)

// A state is what is at a path at one time.
type state struct {
	Exists      bool
	Mode        fs.FileMode
	User, Group int
	Modified    time.Time
	// Size and Hash are of a file's content, or of a link's target. A file over MaxKept has no hash.
	Size int64
	Hash [sha256.Size]byte
}

func describe(info fs.FileInfo) state {
	s := state{Exists: true, Mode: info.Mode(), Modified: info.ModTime()}
	s.User, s.Group = owner(info)
	if info.Mode().IsRegular() {
		s.Size = info.Size()
	}
	return s
}

func (s *state) setContent(content string) {
	s.Size = int64(len(content))
	hash := sha256.New()
	for piece := 32 << 10; content != ""; content = content[min(piece, len(content)):] { // which spares a copy of the whole
		hash.Write([]byte(content[:min(piece, len(content))]))
	}
	hash.Sum(s.Hash[:0])
}

// holdsSame compares what a reader would see, and not attributes.
func (s state) holdsSame(other state) bool {
	return s.Exists == other.Exists && s.Mode.Type() == other.Mode.Type() && s.Size == other.Size && s.Hash == other.Hash
}

// look returns the state of a place and, unless that is over limit bytes, its content.
func look(place roots.Place, limit int64) (s state, content string, err error) {
	info, err := place.Stat()
	if errors.Is(err, fs.ErrNotExist) {
		return state{}, "", nil
	}
	if err != nil {
		return state{}, "", err
	}
	s = describe(info)
	switch {
	case s.Mode&fs.ModeSymlink != 0:
		content, err = place.FS.Readlink(place.Name)
	case s.Mode.IsRegular() && s.Size <= limit:
		content, err = readFrom(place, 0, s.Size)
	default:
		return s, "", nil
	}
	s.setContent(content)
	return s, content, err
}

func readFrom(place roots.Place, offset, size int64) (string, error) {
	file, _, err := place.OpenRegular(os.O_RDONLY)
	if err != nil {
		return "", err
	}
	defer file.Close()
	var content strings.Builder
	content.Grow(int(size))
	_, err = io.Copy(&content, io.NewSectionReader(file, offset, size))
	return content.String(), err
}

// put brings a place to a state. A folder is left open to its owner, so that it can be filled.
// check is asked just before anything is lost.
func put(place roots.Place, want state, content string, setAttributes bool, check func() error) error {
	if !want.Exists {
		if err := check(); err != nil {
			return err
		}
		err := place.FS.Remove(place.Name)
		safefile.SyncFolder(place.Parent())
		return err
	}
	if err := MakeFolderFor(place); err != nil {
		return err
	}
	switch {
	case want.Mode.IsDir():
		return place.FS.MkdirAll(place.Name, 0o700)
	case want.Mode&fs.ModeSymlink != 0:
		return place.FS.Symlink(content, place.Name)
	}
	// A file that is read-only must be open to its owner until it has been written.
	if err := safefile.ReplaceIf(place, strings.NewReader(content), want.Mode.Perm()|0o600, check); err != nil {
		return err
	}
	if setAttributes {
		want.setAttributes(place)
	}
	return nil
}

// setAttributes does what the disk and the user's rights allow, as mv does.
func (s state) setAttributes(place roots.Place) {
	file, err := place.OpenFile(os.O_RDONLY, 0)
	if err != nil {
		return
	}
	defer file.Close()
	_ = file.Chown(s.User, s.Group)
	_ = file.Chmod(s.Mode)
}

// MakeFolderFor makes the folders that lead to place.
func MakeFolderFor(place roots.Place) error {
	if _, err := place.Stat(); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return place.FS.MkdirAll(place.Parent().Name, 0o777)
}

// missingFolders returns the paths of those that MakeFolderFor would make.
func missingFolders(place roots.Place) (paths []string) {
	for folder := place.Parent(); folder.Path != place.Path; folder = folder.Parent() {
		if _, err := folder.Stat(); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		paths = append(paths, folder.Path)
		place = folder
	}
	return paths
}
