package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/mcps/mcps/filesystem/internal/change"
	"github.com/mcps/mcps/filesystem/internal/converted"
	"github.com/mcps/mcps/filesystem/internal/text"
	"github.com/mcps/mcps/internal/document"
	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/system/protect"
	"github.com/mcps/mcps/internal/system/roots"
	"github.com/mcps/mcps/internal/text/near"
)

// files holds what the tools share.
type files struct {
	roots     *roots.Roots
	protected *protect.List
	room      int // characters for a result's main field
	log       *slog.Logger
	environ   settings.Environ
	changer   *change.Changer
	reader    *document.Reader
	documents *converted.Cache
	// plainText is set by MCP_RESULT_FORMAT=text.
	plainText bool
}

// existing resolves a path that must lead to something.
func (f *files) existing(path string) (roots.Place, fs.FileInfo, error) {
	place, err := f.roots.Resolve(path)
	if err != nil {
		return place, nil, err
	}
	info, err := place.Stat()
	return place, info, f.explain("open", path, err)
}

// open opens an ordinary file for reading.
func (f *files) open(path string) (*os.File, fs.FileInfo, error) {
	place, err := f.roots.Resolve(path)
	if err != nil {
		return nil, nil, err
	}
	file, info, err := place.OpenRegular(os.O_RDONLY)
	if err != nil {
		return nil, nil, cmp.Or(f.protected.CheckRead(path, place), f.explain("read", path, err))
	}
	if err := f.protected.CheckOpened(path, place.Path, file, info); err != nil {
		file.Close()
		return nil, nil, err
	}
	return file, info, nil
}

// explain words an error for the model, with the path as it gave it and what to try next.
func (f *files) explain(action, path string, err error) error {
	if err == nil {
		return nil
	}
	switch cause := err.(type) { //nolint:errorlint // Only a bare one is reduced to its cause; a wrapped one says more.
	case *fs.PathError:
		err = cause.Err
	case *os.LinkError:
		err = cause.Err
	}
	var hint string
	irregular, isIrregular := errors.AsType[roots.NotRegularError](err)
	switch {
	case errors.Is(err, fs.ErrNotExist) && !errors.Is(err, change.ErrPartial):
		return fmt.Errorf("%s does not exist%s", path, f.suggest(path))
	case isIrregular && irregular.Mode.IsDir() && action == "read":
		hint = "; use list"
	case errors.Is(err, text.ErrBinary) && action == "read" && documentKinds[extension(path)] != "":
		hint = "; it is named as " + documentKinds[extension(path)] + ", but is damaged or something else"
	case errors.Is(err, syscall.ENOTDIR):
		hint = "; a file stands where the path needs a folder"
	}
	return fmt.Errorf("cannot %s %s: %w%s", action, path, err, hint)
}

// suggest names what a missing path may have meant, going by its first part that is missing.
func (f *files) suggest(path string) string {
	missing := filepath.Clean(path)
	there := ""
	rest := "" // what follows the missing part
	for missing != filepath.Dir(missing) {
		parent, name := filepath.Dir(missing), filepath.Base(missing)
		names, exists := f.namesIn(parent)
		if !exists {
			missing = parent
			rest = filepath.Join(name, rest)
			continue
		}
		meant := resembling(name, names)
		for i, other := range meant {
			meant[i] = filepath.Join(parent, other, rest)
		}
		if len(meant) > 0 {
			return "; did you mean " + strings.Join(meant, " or ") + "?"
		}
		if slices.Contains(names, name) {
			return "; " + missing + " is a link that leads nowhere"
		}
		there = whatIsThere(parent, names)
		break
	}
	if start, err := f.roots.Resolve("."); err == nil && !filepath.IsAbs(path) && !strings.HasPrefix(path, "~") {
		return "; relative paths start at " + start.Path + there
	}
	return cmp.Or(f.roots.SuggestRelative(path), there)
}

// namesIn returns some of the names in a folder: enough for a suggestion.
func (f *files) namesIn(path string) (names []string, exists bool) {
	const most = 10_000
	place, err := f.roots.Resolve(path)
	if err != nil {
		return nil, false
	}
	if info, err := place.Stat(); err != nil || !info.IsDir() {
		return nil, false
	}
	folder, err := place.OpenFile(os.O_RDONLY, 0)
	if err != nil {
		return nil, false
	}
	defer folder.Close()
	names, _ = folder.Readdirnames(most)
	return names, true
}

// resembling returns up to three names that are a slip away from name, or differ in their extension.
func resembling(name string, names []string) []string {
	stem := func(name string) string { return strings.TrimSuffix(name, filepath.Ext(name)) }
	names = slices.DeleteFunc(slices.Sorted(slices.Values(names)), func(other string) bool { return other == name })
	meant := near.Names(name, names, 3)
	for _, other := range names {
		if len(meant) < 3 && stem(name) != "" && strings.EqualFold(stem(other), stem(name)) && !slices.Contains(meant, other) {
			meant = append(meant, other)
		}
	}
	return meant
}
