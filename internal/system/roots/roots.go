// Package roots confines file access to a set of folders.
//
// A path is first resolved to where it really leads, which picks its root and
// lets links between allowed places work. The access itself then goes through
// os.Root, so a link that is swapped in afterwards still cannot lead out.
package roots

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/system/container"
)

const (
	maxLinks = 40 // in one path, as on Linux
	// MaxPath is the most bytes in a path.
	MaxPath = 4096
)

// Roots are the folders that may be reached. With none, every path may be.
type Roots struct {
	setting   string
	environ   settings.Environ
	base      string // where relative paths start
	roots     []*root
	container *container.Container
	private   []string // real paths that may not be reached, in lower case
}

// Open opens the folders, which came from the named setting. Relative paths
// will start at the working directory or, if that is outside them, at the first.
func Open(setting string, folders []settings.Path, environ settings.Environ) (*Roots, error) {
	r := &Roots{setting: setting, environ: environ, container: container.Find(environ)}
	r.base, _ = os.Getwd() // without one, relative paths fail when they are used
	for _, folder := range folders {
		path, err := r.realPath(string(folder), true)
		allowed := &root{path: path}
		if err == nil {
			_, err = allowed.current()
		}
		if err != nil {
			return nil, errors.Join(fmt.Errorf("%s must list folders that exist: %w", setting, err), r.Close())
		}
		r.roots = append(r.roots, allowed)
	}
	if _, err := r.Resolve("."); err != nil && r.Confined() {
		r.base = r.roots[0].path
	}
	return r, nil
}

// Close releases the folders.
func (r *Roots) Close() error {
	var err error
	for _, root := range r.roots {
		err = errors.Join(err, root.close())
	}
	return err
}

// Confined reports whether any folder was given.
func (r *Roots) Confined() bool { return len(r.roots) > 0 }

// Folders returns the real paths of the roots.
func (r *Roots) Folders() []string {
	var folders []string
	for _, root := range r.roots {
		folders = append(folders, root.path)
	}
	return folders
}

// HoldsRoot reports whether p is a root or has one below it.
func (r *Roots) HoldsRoot(p Place) bool {
	return slices.ContainsFunc(r.Folders(), func(folder string) bool { return Within(p.Path, folder) })
}

// KeepPrivate puts a folder of the server's own out of reach, even inside the roots. It is called before any path is resolved.
func (r *Roots) KeepPrivate(folder string) error {
	path, err := r.realPath(folder, true)
	r.private = append(r.private, strings.ToLower(path)) // some systems make no difference
	return err
}

// IsPrivate reports whether a real path is a private folder, or lies in one.
func (r *Roots) IsPrivate(path string) bool {
	return slices.ContainsFunc(r.private, func(folder string) bool { return Within(folder, strings.ToLower(path)) })
}

// HoldsPrivate reports whether a private folder lies below p.
func (r *Roots) HoldsPrivate(p Place) bool {
	return slices.ContainsFunc(r.private, func(folder string) bool { return Within(strings.ToLower(p.Path), folder) })
}

// Base returns the real path of the folder where relative paths start.
func (r *Roots) Base() string {
	path, _ := r.realPath(".", true) // its links were followed when the process started there
	return path
}

// Resolve returns the place that path leads to, which need not exist.
func (r *Roots) Resolve(path string) (Place, error) { return r.place(path, true) }

// ResolveLink is Resolve, except that a path which names a link means the link itself.
func (r *Roots) ResolveLink(path string) (Place, error) { return r.place(path, false) }

func (r *Roots) place(path string, followLast bool) (Place, error) {
	actual, err := r.realPath(path, followLast)
	if err != nil {
		return Place{}, err
	}
	if r.IsPrivate(actual) {
		return Place{}, fmt.Errorf("%s is private to this server", path)
	}
	if !r.Confined() {
		return r.guarded(Place{FS: host{}, Name: actual, Path: actual}), nil
	}
	// Of nested roots the outermost is taken, so that a move between them is a rename.
	var outermost *root
	for _, root := range r.roots {
		if Within(root.path, actual) && (outermost == nil || Within(root.path, outermost.path)) {
			outermost = root
		}
	}
	if outermost == nil {
		allowed := strings.Join(r.Folders(), ", ")
		return Place{}, fmt.Errorf("%s is outside the folders that %s allows: %s%s", path, r.setting, allowed, r.SuggestRelative(path))
	}
	folder, err := outermost.current()
	if err != nil {
		return Place{}, fmt.Errorf("%s, a folder of %s, is no longer there: %w", outermost.path, r.setting, err)
	}
	name, err := filepath.Rel(outermost.path, actual)
	return r.guarded(Place{FS: folder, Name: name, Path: actual}), err
}

// SuggestRelative returns the end of an error for a path whose start a model has made up, as in /path/to/README.md.
// It is "" unless the last parts of that path exist in the working folder.
func (r *Roots) SuggestRelative(path string) string {
	const mostParts = 8
	if !filepath.IsAbs(path) {
		return ""
	}
	parts := strings.FieldsFunc(filepath.Clean(path), func(c rune) bool { return c == filepath.Separator })
	for i := max(0, len(parts)-mostParts); i < len(parts); i++ {
		relative := filepath.Join(parts[i:]...)
		place, err := r.Resolve(relative)
		if err != nil {
			continue
		}
		if _, err := place.Stat(); err == nil {
			return "; did you mean " + relative + "?"
		}
	}
	return ""
}

// Anywhere returns the place that a path from the settings leads to, with no confinement.
func Anywhere(path string) (Place, error) {
	var r Roots
	r.base, _ = os.Getwd()
	return r.Resolve(path)
}

// Within reports whether path is folder or lies below it. Both must be real paths.
func Within(folder, path string) bool {
	name, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(name)
}

func (r *Roots) realPath(path string, followLast bool) (string, error) {
	if len(path) > MaxPath || strings.ContainsRune(path, 0) {
		return "", fmt.Errorf("a path must have at most %d bytes and no NUL character", MaxPath)
	}
	links := 0
	actual := resolve(under(r.base, r.environ.ExpandHome(path)), followLast, &links)
	if links > maxLinks {
		return "", fmt.Errorf("%s leads through more than %d symbolic links, probably a loop", path, maxLinks)
	}
	return actual, nil
}

// resolve is filepath.EvalSymlinks for a path whose end may not exist yet.
func resolve(path string, followLast bool, links *int) string {
	for len(path) > len(filepath.VolumeName(path))+1 && os.IsPathSeparator(path[len(path)-1]) {
		path = path[:len(path)-1]
	}
	folder, name := filepath.Split(path)
	if name == "" {
		return filepath.Clean(folder)
	}
	folder = resolve(folder, true, links)
	path = filepath.Join(folder, name)
	if !followLast {
		return path
	}
	target, err := os.Readlink(path)
	if err != nil {
		return path
	}
	*links++
	if *links > maxLinks {
		return path
	}
	return resolve(under(folder, target), true, links)
}

// under joins without cleaning, because "link/.." is not ".".
func under(folder, path string) string {
	switch {
	case filepath.IsAbs(path) || folder == "":
		return path
	case path != "" && os.IsPathSeparator(path[0]):
		return filepath.VolumeName(folder) + path // Windows: the top of the current drive
	}
	return folder + string(filepath.Separator) + path
}
