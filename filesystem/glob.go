package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/walk"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/internal/text/note"
)

type globArgs struct {
	Pat   string `json:"pat" alias:"pattern,glob_pattern" help:"A glob such as **/*.{go,ts}; end it with / to find folders"`
	Path  string `json:"path,omitempty" alias:"dir_path,target_directory" default:"." help:"Folder to search"`
	Limit int    `json:"limit,omitempty" alias:"head_limit,max_results" min:"0" help:"Most results"`
	treeArgs
}

type globResult struct {
	Files []string `json:"files"`
	tool.Page
	Note string `json:"note,omitempty"`
	tool.Status
}

func (f *files) globTool() tool.Tool {
	return tool.New(tool.Spec{Name: "glob", Description: "Find files by name or extension, newest first.", Effect: tool.Reads}, f.glob)
}

func (f *files) glob(ctx context.Context, args globArgs) (globResult, error) {
	var said note.List
	args.Path = f.mend(args.Path, &said)
	if _, _, err := f.existing(args.Path); err != nil {
		return globResult{}, err
	}
	pattern, wantFolders := strings.CutSuffix(filepath.ToSlash(args.Pat), "/")
	if err := checkGlob("pat", pattern); err != nil {
		return globResult{}, err
	}
	pattern = f.withoutRepeatedFolder(args.Path, pattern, &said)
	from, pattern := splitGlob(args.Path, pattern)
	from = f.withStoredAccents(from)
	matcher, err := newGlobMatcher("pat", pattern)
	if err != nil {
		return globResult{}, err
	}
	t := &tree{from: from, Walker: walk.Walker{IncludeIgnored: args.IncludeIgnored, Keep: globFilter(matcher)}}
	if !strings.Contains(pattern, "**") {
		t.Depth = strings.Count(pattern, "/") + 1
	}
	if _, _, err := f.existing(from); err != nil {
		return f.noFolder(from, err)
	}
	entries, err := f.walk(ctx, t, args.Path)
	if err != nil {
		return globResult{}, err
	}
	found := newest{keep: args.Offset + clip.MostItems(f.room)}
	var folders walk.Tally // that match although files were asked for
	for entry := range entries {
		if !matcher.matches(entry.Path) {
			continue
		}
		info, err := f.target(entry)
		switch {
		case err != nil: // it has gone since it was listed
		case info.IsDir() == wantFolders:
			found.add(t.name(entry.Path), info.ModTime())
		case info.IsDir():
			folders.Add(entry.Path)
		}
	}
	said = append(said, t.leftOut()...)
	t.tell(&said, folders, "Folders that match (end pat with / to find folders)")
	if found.total == 0 && t.Depth == 1 {
		said.Add("Only the folder itself was searched; start pat with **/ to search below it.")
		said.Add(f.matchesBelow(ctx, args, from, pattern, wantFolders))
	}
	names, _ := tool.Paginate(found.sorted(), tool.PageArgs{Offset: args.Offset, Limit: args.Limit}, f.room)
	return globResult{Files: names, Page: tool.NewPage(args.Offset, len(names), found.total), Note: said.String()}, ctx.Err()
}

// withoutRepeatedFolder mends a pattern that starts with the folder in which it is to be searched, as src/*.go in src.
func (f *files) withoutRepeatedFolder(folder, pattern string, said *note.List) string {
	folder = path.Clean(filepath.ToSlash(folder))
	rest, repeats := strings.CutPrefix(pattern, folder+"/")
	if !repeats || path.IsAbs(pattern) || !f.isMissing(folder+"/"+folder) {
		return pattern
	}
	said.Addf(`"pat" starts at "path", so it was read as %s.`, rest)
	return rest
}

// matchesBelow names a few matches in the subfolders, if they are quickly found. Small models seldom search a second time.
func (f *files) matchesBelow(ctx context.Context, args globArgs, from, pattern string, wantFolders bool) string {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	deeper := globArgs{Pat: "**/" + pattern, Path: from, Limit: 10}
	deeper.IncludeIgnored = args.IncludeIgnored
	if wantFolders {
		deeper.Pat += "/"
	}
	found, err := f.glob(ctx, deeper)
	if err != nil || len(found.Files) == 0 {
		return ""
	}
	return fmt.Sprintf("That finds %d: %s", found.Total, clip.Abbreviate(strings.Join(found.Files, ", "), 500))
}

// noFolder answers a pattern whose fixed start cannot be opened. Where that is merely missing, nothing matches.
func (f *files) noFolder(from string, cause error) (globResult, error) {
	place, err := f.roots.Resolve(from)
	if err != nil {
		return globResult{}, err
	}
	if _, err := place.Stat(); errors.Is(err, fs.ErrNotExist) {
		return globResult{Note: cause.Error()}, nil
	}
	return globResult{}, cause
}

// splitGlob moves the folders that a pattern starts with to the folder where the walk starts.
func splitGlob(folder, pattern string) (from, rest string) {
	base, rest := doublestar.SplitPattern(pattern)
	switch {
	case base == ".":
		return folder, rest
	case folder == "." || filepath.IsAbs(base) || path.IsAbs(base) || base == "~" || strings.HasPrefix(base, "~/"):
		return base, rest
	}
	return strings.TrimSuffix(folder, "/") + "/" + base, rest
}

// globFilter keeps what matches, and the folders below which something may.
func globFilter(matcher globMatcher) func(walk.Entry) bool {
	deepest := strings.Count(matcher.pattern, "/")
	if strings.Contains(matcher.pattern, "**") {
		deepest = walk.MaxDepth
	}
	return func(e walk.Entry) bool {
		return e.IsDir() && strings.Count(e.Path, "/") < deepest || matcher.matches(e.Path)
	}
}

// target describes what an entry leads to, or the entry itself if it is no link that may be followed.
func (f *files) target(entry walk.Entry) (fs.FileInfo, error) {
	if entry.Type()&fs.ModeSymlink != 0 {
		if place, err := f.roots.Resolve(entry.Place().Path); err == nil {
			if info, err := place.Stat(); err == nil {
				return info, nil
			}
		}
	}
	return entry.Info()
}

// newest keeps the most recently changed of any number of files.
type newest struct {
	keep, total int
	files       []dated
}

type dated struct {
	name     string
	modified time.Time
}

func (n *newest) add(name string, modified time.Time) {
	n.total++
	n.files = append(n.files, dated{name, modified})
	if len(n.files) == 2*n.keep {
		n.trim()
	}
}

func (n *newest) trim() {
	slices.SortFunc(n.files, func(a, b dated) int { return cmp.Or(b.modified.Compare(a.modified), strings.Compare(a.name, b.name)) })
	n.files = n.files[:min(n.keep, len(n.files))]
}

func (n *newest) sorted() []string {
	n.trim()
	names := make([]string, len(n.files))
	for i, file := range n.files {
		names[i] = file.name
	}
	return names
}
