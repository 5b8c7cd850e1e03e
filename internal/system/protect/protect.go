// Package protect has the one list of files that no tool reads, because they hold
// credentials, and of those that no tool writes, because they make code run later.
package protect

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/system/roots"
)

// Settings change the list.
type Settings struct {
	Allowed []string `env:"MCP_ALLOWED_FILES" is:"strict" help:"Credential and start-up files that tools may use after all: paths, or names such as .env."`
	Added   []string `env:"MCP_PROTECTED_FILES" is:"limit" help:"More files and folders that no tool reads or writes: paths, or names such as *.secret."`
}

// ErrProtected is wrapped by every refusal.
var ErrProtected = errors.New("the user can allow it with MCP_ALLOWED_FILES")

const (
	holdsCredentials = "is protected, as a file that may hold credentials"
	runsLater        = "is not written, because it makes code run later"
)

func refusal(name, why string) error { return fmt.Errorf("%s %s; %w", name, why, ErrProtected) }

// A List judges paths. It is safe for concurrent use.
type List struct {
	home                                    string
	credentials, harmless, runLater, closed patterns
	allowed                                 patterns
	closedPaths                             []string // what closed was made from
	// links has the real paths of listed files in the home folder, where those are links, as with a folder of dotfiles.
	links func() linkTargets
	// endings has the last names of all that may be hidden.
	endings func() endings
	// files describes what InHome first found.
	files func() []fs.FileInfo
}

type linkTargets struct{ credentials, runLater patterns }

// New returns the list. own are further paths of the server's own, or "".
func New(s Settings, environ settings.Environ, own ...string) (*List, error) {
	l := &List{home: environ.Home()}
	l.credentials.add(strings.Fields(credentials)...)
	l.harmless.add(strings.Fields(harmless)...)
	l.runLater.add(strings.Fields(runLater)...)
	for _, name := range []string{"XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CONFIG_HOME"} {
		if folder := environ.Get(name); filepath.IsAbs(folder) {
			own = append(own, filepath.Join(folder, "mcps"))
		}
	}
	allowed, allowedErr := expand("MCP_ALLOWED_FILES", s.Allowed, environ)
	added, addedErr := expand("MCP_PROTECTED_FILES", slices.Concat(s.Added, own), environ)
	l.allowed.add(allowed...)
	l.closedPaths = slices.Concat(strings.Fields(stores), added)
	l.closed.add(l.closedPaths...)
	l.links = sync.OnceValue(func() (targets linkTargets) {
		targets.credentials.add(realPaths(l.inHome(strings.Fields(credentials + stores)))...)
		targets.runLater.add(realPaths(l.inHome(strings.Fields(runLater)))...)
		return targets
	})
	l.endings = sync.OnceValue(func() endings { return endingsOf(l.credentials, l.links().credentials, l.closed) })
	l.files = sync.OnceValue(func() (files []fs.FileInfo) {
		for _, path := range l.InHome() {
			if info, err := os.Stat(path); err == nil {
				files = append(files, info)
			}
		}
		return files
	})
	return l, errors.Join(allowedErr, addedErr)
}

// expand returns the entries of a setting, and the real paths of those that lead through a link.
func expand(setting string, entries []string, environ settings.Environ) (expanded []string, err error) {
	for _, entry := range entries {
		if entry == "" {
			continue
		}
		entry = environ.ExpandHome(strings.TrimSuffix(entry, "/**"))
		entry = strings.TrimPrefix(entry, "**/")
		_, err := path.Match(filepath.ToSlash(entry), "")
		if err != nil && isWild(entry) || strings.Contains(entry, "**") || strings.HasPrefix(entry, "~") {
			return nil, fmt.Errorf("%s has %q, which is neither a path nor a name with * or ?", setting, entry)
		}
		if entry == "." || strings.HasPrefix(entry, "./") || strings.HasPrefix(entry, "../") {
			entry, _ = filepath.Abs(entry) // without a working folder, no relative path can be reached either
		}
		expanded = append(expanded, entry)
	}
	return append(expanded, realPaths(expanded)...), nil
}

func realPaths(paths []string) (targets []string) {
	for _, name := range paths {
		if !filepath.IsAbs(name) {
			continue
		}
		if place, err := roots.Anywhere(name); err == nil && place.Path != filepath.Clean(name) {
			targets = append(targets, place.Path)
		}
	}
	return targets
}

// inHome returns what exists of the listed names, in the home folder or at their absolute place.
func (l *List) inHome(names []string) (paths []string) {
	for _, name := range names {
		name, onlyFile := strings.CutSuffix(name, "$")
		if !filepath.IsAbs(name) {
			name = filepath.Join(l.home, name)
		}
		if !filepath.IsAbs(name) || strings.HasPrefix(name, "/proc/") {
			continue
		}
		found, _ := filepath.Glob(name) // a malformed one finds nothing
		for _, one := range found {
			if info, err := os.Stat(one); err == nil && (!onlyFile || !info.IsDir()) {
				paths = append(paths, one)
			}
		}
	}
	return paths
}

// InHome returns the real paths of the credentials and stores that are in the home folder now, or at a fixed place.
func (l *List) InHome() (paths []string) {
	for _, name := range l.inHome(slices.Concat(strings.Fields(credentials), l.closedPaths)) {
		candidates := []string{name}
		// A folder such as .ssh also holds what is harmless or allowed.
		if children, err := os.ReadDir(name); err == nil && (!l.Hides(name) || len(l.allowed.byName) > 0) {
			candidates = nil
			for _, child := range children {
				candidates = append(candidates, filepath.Join(name, child.Name()))
			}
		}
		for _, candidate := range candidates {
			if actual, err := filepath.EvalSymlinks(candidate); err == nil && l.Hides(candidate) {
				paths = append(paths, actual)
			}
		}
	}
	return paths
}

// Hides reports whether a file is kept from being read, going by its path alone. A nil List hides nothing.
func (l *List) Hides(path string) bool {
	if l == nil {
		return false
	}
	names := split(path)
	targets := l.links()
	isCredential := (l.credentials.match(names) || targets.credentials.match(names)) && !l.harmless.match(names)
	return (isCredential || l.closed.match(names)) && !l.allowed.match(names)
}

// HidesIn returns Hides for the names in one folder. It is much quicker, for a search that asks about every file.
func (l *List) HidesIn(folder string) func(name string) bool {
	if l == nil {
		return func(string) bool { return false }
	}
	names := split(folder)
	targets := l.links()
	// Unless the folder itself is listed, only a pattern that ends with a file's name can hide that file.
	listed := l.credentials.match(names) || targets.credentials.match(names) || l.closed.match(names)
	last := l.endings()
	return func(name string) bool { return (listed || last.mayMatch(name)) && l.Hides(filepath.Join(folder, name)) }
}

func (l *List) runsLater(path string) bool {
	names := split(path)
	targets := l.links()
	return (l.runLater.match(names) || targets.runLater.match(names) || l.closed.match(names)) && !l.allowed.match(names)
}

// CheckRead refuses a credential. given is the path as the call has it, which may be a link to the place.
func (l *List) CheckRead(given string, place roots.Place) error {
	info, err := place.Stat()
	if err != nil || info.IsDir() {
		return nil //nolint:nilerr // There is nothing to read, and the caller's own attempt will say why.
	}
	return l.check(given, place.Path, info, func() bool {
		file, opened, err := place.OpenRegular(os.O_RDONLY)
		if err != nil {
			return false
		}
		defer file.Close()
		return holdsKey(file, opened.Size())
	})
}

// CheckOpened is CheckRead for a file that has been opened at a real path, and not yet read.
func (l *List) CheckOpened(given, path string, file io.ReaderAt, info fs.FileInfo) error {
	return l.check(given, path, info, func() bool { return holdsKey(file, info.Size()) })
}

// CheckScreened is CheckRead for a file that has passed Screen.
func (l *List) CheckScreened(place roots.Place) error {
	info, err := place.Stat()
	if err != nil {
		return nil //nolint:nilerr // It has gone since, and was no key.
	}
	return l.check(place.Path, place.Path, info, func() bool { return false })
}

func (l *List) check(given, path string, info fs.FileInfo, isKey func() bool) error {
	hidden := l.Hides(path) || given != path && l.Hides(given) || info.Mode().IsRegular() && (isKey() || l.isHardLink(info))
	if hidden && !l.allowed.match(split(path)) {
		return refusal(given, holdsCredentials)
	}
	return nil
}

// CheckPath is CheckRead for an absolute path that has not been resolved.
func (l *List) CheckPath(path string) error {
	place, err := roots.Anywhere(path)
	if err != nil {
		return err
	}
	return l.CheckRead(path, place)
}

// holdsKey takes size only as a hint, which saves a large buffer for a small file.
func holdsKey(file io.ReaderAt, size int64) bool {
	head := make([]byte, min(size+1, headSize))
	n, _ := file.ReadAt(head, 0) // most files are shorter
	if n == len(head) && n < headSize {
		return holdsKey(file, headSize)
	}
	return isKey(head[:n])
}

// isHardLink reports whether a file is a second name of a credential in the home folder.
func (l *List) isHardLink(info fs.FileInfo) bool {
	return hasOtherNames(info) && slices.ContainsFunc(l.files(), func(other fs.FileInfo) bool { return os.SameFile(info, other) })
}

// CheckWrite refuses to make, change or remove a file that makes code run later, and to change
// or remove a credential. A new credential file, such as a project's first .env, may be made.
func (l *List) CheckWrite(given string, place roots.Place) error {
	if l.allowed.match(split(place.Path)) {
		return nil
	}
	if l.closed.match(split(place.Path)) {
		return refusal(given, holdsCredentials)
	}
	if l.runsLater(given) || l.runsLater(place.Path) {
		return refusal(given, runsLater)
	}
	return l.CheckRead(given, place)
}

// CheckMove refuses to move a folder if that would take a file in it off the list, or put one where it runs later.
func (l *List) CheckMove(ctx context.Context, from, to string) error {
	// No listed name has more parts, so a new name higher up cannot matter to what lies deeper.
	const depth = 4
	return l.checkMove(ctx, from, to, depth)
}

func (l *List) checkMove(ctx context.Context, from, to string, depth int) error {
	children, _ := os.ReadDir(from) // a file has none
	for _, child := range children {
		source, target := filepath.Join(from, child.Name()), filepath.Join(to, child.Name())
		switch {
		case l.Hides(source) && !l.Hides(target):
			return refusal(source, holdsCredentials)
		case l.runsLater(source) != l.runsLater(target):
			return refusal(target, runsLater)
		case child.IsDir() && depth > 1:
			if err := l.checkMove(ctx, source, target, depth-1); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}
