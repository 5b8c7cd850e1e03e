package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/search/lookup"
	"github.com/mcps/mcps/internal/system/roots"
	"github.com/mcps/mcps/internal/text/note"
)

// This file finds the file that was meant by a bare name, or by a path whose start was made up.

const (
	// These bound the search of the working folder. Past them no fit is known to be the only one, so none is used.
	mostLocated = 50_000
	locateTime  = 2 * time.Second
)

var filesByName = lookup.Kind[string]{
	Noun:  "file",
	Label: shownPath,
	Names: func(file string) []string {
		stem := strings.TrimSuffix(file, path.Ext(file))
		return []string{path.Base(file), path.Base(stem), stem}
	},
}

// withNames lets the tools that need an existing path take its name. Those that overwrite or delete take no guess.
func (f *files) withNames(tools []tool.Tool) []tool.Tool {
	for i, t := range tools {
		switch t.Name {
		case "read", "read_image", "list", "grep", "edit":
			tools[i] = t.Resolving("path", f.locate)
		}
	}
	return tools
}

// locate is a tool.Resolver. It leaves a path that it cannot place to the tool, whose error says more.
func (f *files) locate(ctx context.Context, given string) (found, sentence string, err error) {
	if !f.mayBeElsewhere(given) {
		return given, "", nil
	}
	all, complete := f.allPaths(ctx)
	switch best := endingAlike(given, all); {
	case len(best) == 0 || !complete:
		return given, "", nil
	case len(best) > 1:
		return "", "", fmt.Errorf("%s does not exist, and could be any of: %s", shownPath(given), filesByName.List(best))
	default:
		return best[0], fmt.Sprintf("%s was taken as %s.", shownPath(given), shownPath(best[0])), nil
	}
}

// mayBeElsewhere holds for a missing path that is a bare name, or whose folder does not exist either.
// In a folder that does exist, the caller knows where it is looking, and a file from another would be a wrong answer.
func (f *files) mayBeElsewhere(given string) bool {
	// Most paths are whole and right, and this saves resolving those twice.
	if filepath.IsAbs(given) {
		if _, err := os.Lstat(given); err == nil {
			return false
		}
	}
	mended := f.mend(given, new(note.List))
	if len(given) > roots.MaxPath || strings.Contains(given, "..") || !f.isMissing(mended) {
		return false
	}
	folder := filepath.Dir(filepath.Clean(f.environ.ExpandHome(mended)))
	if folder == "." || folder == string(filepath.Separator) {
		_, err := os.Lstat(mended) // a real one at the top, outside the roots, is refused and not replaced
		return folder == "." && !f.isRefused(mended) || folder != "." && errors.Is(err, fs.ErrNotExist)
	}
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(f.roots.Base(), folder)
	}
	_, err := os.Lstat(folder)
	return errors.Is(err, fs.ErrNotExist)
}

func (f *files) isRefused(path string) bool {
	_, err := f.roots.ResolveLink(path)
	return err != nil
}

// allPaths lists the files and folders below the working folder, less the ignored ones.
func (f *files) allPaths(ctx context.Context) (paths []string, complete bool) {
	ctx, cancel := context.WithTimeout(ctx, locateTime)
	defer cancel()
	entries, err := f.walk(ctx, &tree{from: "."}, ".")
	if err != nil {
		return nil, false
	}
	for entry := range entries {
		if len(paths) == mostLocated {
			return paths, false
		}
		paths = append(paths, entry.Path)
	}
	return paths, ctx.Err() == nil
}

// endingAlike returns the paths that share the most last parts with the given one, in any letter case.
func endingAlike(given string, paths []string) (best []string) {
	wanted := partsFromEnd(given)
	most := 1
	for _, candidate := range paths {
		if !strings.EqualFold(path.Base(candidate), wanted[0]) {
			continue
		}
		parts := partsFromEnd(candidate)
		shared := 0
		for shared < min(len(parts), len(wanted)) && strings.EqualFold(parts[shared], wanted[shared]) {
			shared++
		}
		if shared > most {
			best, most = nil, shared
		}
		if shared == most {
			best = append(best, candidate)
		}
	}
	return best
}

func partsFromEnd(name string) []string {
	parts := strings.Split(path.Clean(filepath.ToSlash(strings.TrimSpace(name))), "/")
	slices.Reverse(parts)
	return parts
}

// whatIsThere names the first few things in a folder, for a path that is missing from it.
func whatIsThere(folder string, names []string) string {
	names = slices.DeleteFunc(slices.Sorted(slices.Values(names)), func(name string) bool { return strings.HasPrefix(name, ".") })
	if len(names) == 0 {
		return ""
	}
	if folder == "." {
		folder = "the working folder"
	}
	return "; " + folder + " has: " + filesByName.List(names)
}
