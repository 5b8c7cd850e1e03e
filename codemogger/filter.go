package main

import (
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/mcps/mcps/internal/system/roots"
)

// filter returns a test of a file, by its whole path and that from its root, or nil if every file passes.
func (h handlers) filter(place, languageName string) (func(whole, relative string) bool, error) {
	place = strings.TrimSpace(place)
	languageName = strings.TrimSpace(languageName)
	language := h.index.Languages.Named(languageName)
	if language == nil && languageName != "" && !strings.EqualFold(languageName, "all") && !strings.EqualFold(languageName, "any") {
		return nil, fmt.Errorf("language %q is not known; leave it out, or use one of %s", languageName, h.index.Languages)
	}
	if place == "" && language == nil {
		return nil, nil
	}
	inPlace := h.placeFilter(place)
	return func(whole, relative string) bool {
		return (language == nil || language.Covers(whole)) && inPlace(whole, relative)
	}, nil
}

// placeFilter takes a path from the working directory, a run of names anywhere below a root, or a glob.
// A name such as [id] is tried as it is written too.
func (h handlers) placeFilter(place string) func(whole, relative string) bool {
	actual, _ := h.realPath(place)
	pattern := path.Clean(filepath.ToSlash(h.environ.ExpandHome(place)))
	absolute := filepath.IsAbs(filepath.FromSlash(pattern))
	isGlob := strings.ContainsAny(pattern, "*?[{")
	return func(whole, relative string) bool {
		switch {
		case pattern == ".", actual != "" && roots.Within(actual, whole):
			return true
		case absolute:
			return isGlob && doublestar.MatchUnvalidated(pattern+"{,/**}", filepath.ToSlash(whole))
		}
		return strings.Contains("/"+relative+"/", "/"+pattern+"/") ||
			isGlob && doublestar.MatchUnvalidated("**/"+pattern+"{,/**}", relative)
	}
}
