package main

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/mcps/mcps/internal/system/roots"
	"github.com/mcps/mcps/internal/text/note"
)

// mend returns the path that was meant, where the given one leads to nothing
// because of white space around it or of the way in which its accents are stored.
func (f *files) mend(path string, said *note.List) string {
	trimmed := strings.TrimSpace(path)
	if trimmed == path && isASCII(path) || trimmed == "" || !f.isMissing(path) {
		return path
	}
	if trimmed != path {
		said.Addf("The white space around %q was dropped.", trimmed)
	}
	return f.withStoredAccents(trimmed)
}

// withStoredAccents spells each part of a path as its folder does. macOS stores é as e and an accent.
func (f *files) withStoredAccents(path string) string {
	if isASCII(path) || len(path) > roots.MaxPath || !f.isMissing(path) {
		return path
	}
	folder, name := filepath.Split(path)
	if folder != "" {
		folder = f.withStoredAccents(folder[:len(folder)-1]) + folder[len(folder)-1:]
	}
	names, _ := f.namesIn(folder + ".")
	composed := norm.NFC.String(name)
	if i := slices.IndexFunc(names, func(other string) bool { return norm.NFC.String(other) == composed }); i >= 0 {
		name = names[i]
	}
	return folder + name
}

func isASCII(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf })
}

// isMissing also holds for a path that is refused, which " /work/a" is where "/work/a" may not be.
func (f *files) isMissing(path string) bool {
	place, err := f.roots.ResolveLink(path)
	if err != nil {
		return true
	}
	_, err = place.Stat()
	return errors.Is(err, fs.ErrNotExist)
}

func (f *files) isFile(path string) bool {
	_, info, err := f.existing(path)
	return err == nil && info.Mode().IsRegular()
}

// shortName returns a real path as the caller can use it: relative, if it is below the working folder.
func (f *files) shortName(path string) string {
	if base := f.roots.Base(); roots.Within(base, path) {
		path, _ = filepath.Rel(base, path)
	}
	return filepath.ToSlash(path)
}
