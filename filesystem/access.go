package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/mcps/mcps/internal/system/roots"
)

// readable resolves a path whose content may be shown.
func (f *files) readable(path string) (roots.Place, error) {
	place, err := f.roots.Resolve(path)
	if err != nil {
		return place, err
	}
	return place, f.protected.CheckRead(path, place)
}

// writable resolves a path that may be made or changed.
func (f *files) writable(path string) (roots.Place, error) {
	place, err := f.roots.Resolve(path)
	if err != nil {
		return place, err
	}
	return place, f.checkWrite(path, place)
}

func (f *files) checkWrite(path string, place roots.Place) error {
	if err := f.protected.CheckWrite(path, place); err != nil {
		return err
	}
	return f.checkNoTwin(place)
}

// checkNoTwin refuses to make a folder beside one whose name differs only by spaces, which nobody could tell apart.
func (f *files) checkNoTwin(place roots.Place) error {
	var first string // the outermost folder that would be made
	for folder := filepath.Dir(place.Path); folder != filepath.Dir(folder) && f.isMissing(folder); folder = filepath.Dir(folder) {
		if _, err := f.roots.ResolveLink(folder); err != nil {
			break
		}
		first = folder
	}
	if first == "" {
		return nil
	}
	squeeze := func(name string) string { return strings.Join(strings.Fields(name), "") }
	names, _ := f.namesIn(filepath.Dir(first))
	for _, name := range names {
		twin := filepath.Join(filepath.Dir(first), name)
		if squeeze(name) == squeeze(filepath.Base(first)) && !f.isFile(twin) {
			meant := f.shortName(twin + strings.TrimPrefix(place.Path, first))
			return fmt.Errorf("there is no folder %q, but there is %q; use the path %q", filepath.Base(first), name, meant)
		}
	}
	return nil
}
