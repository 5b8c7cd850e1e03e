package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/mcps/mcps/internal/mcp/simple"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/search/lookup"
	"github.com/mcps/mcps/internal/system/roots"
	"github.com/mcps/mcps/internal/text/note"
)

type pathArgs struct {
	Path string `json:"path" alias:"file_path,file,filename" help:"File name"`
}

type readFileArgs struct {
	pathArgs
	Offset int `json:"offset,omitempty" is:"unlisted" help:"Lines to skip"`
}

type writeFileArgs struct {
	pathArgs
	Content string `json:"content" alias:"text" is:"literal" help:"The text"`
}

type editFileArgs struct {
	pathArgs
	Old string `json:"old_text" alias:"old,old_string" help:"Text to find"`
	New string `json:"new_text" alias:"new,new_string" is:"literal" help:"Its replacement"`
}

type moveFileArgs struct {
	Source      string `json:"source" help:"File name"`
	Destination string `json:"destination" help:"New name or folder"`
}

type searchFilesArgs struct {
	Query string `json:"query" alias:"pattern,text" help:"A word, or like *.txt"`
}

// simpleTools never replaces or deletes a whole file: that is where a small model does its harm.
func (f *files) simpleTools(full []tool.Tool) []tool.Tool {
	set := &simple.Set{Full: full}
	simple.AddText(set, simple.Spec{
		Name: "read_file", Full: "read", Description: "Read a file, or list a folder.", Preview: f.previewFiles(set.Has("list")),
	}, f.readFile)
	simple.AddText(set, simple.Spec{Name: "search_files", Full: "grep", Description: "Find files by name or by text in them."}, f.searchFiles)
	simple.Add(set, simple.Spec{Name: "create_file", Full: "write", Description: "Save a new file."}, f.createFile)
	simple.Add(set, simple.Spec{Name: "append_to_file", Full: "write", Description: "Add a line to a file."}, f.appendToFile)
	simple.Add(set, simple.Spec{Name: "edit_file", Full: "edit", Description: "Change text in a file."}, f.editFile)
	simple.Add(set, simple.Spec{Name: "move_file", Full: "move", Description: "Move or rename a file."}, f.moveFile)
	return set.Tools
}

// previewFiles names the files of the working folder or, if those are many, its top level.
func (f *files) previewFiles(mayList bool) func(context.Context) string {
	if !mayList {
		return nil
	}
	return func(ctx context.Context) string {
		const most, room = 30, 500
		listed, err := f.list(ctx, listArgs{Path: ".", Depth: 1, Limit: 10 * most})
		if err != nil || listed.Truncated {
			return ""
		}
		if len(listed.Entries) <= most {
			deeper, err := f.list(ctx, listArgs{Path: ".", Depth: 2, Limit: most})
			if err == nil && !deeper.Truncated {
				listed = deeper
			}
		}
		var names []string
		for _, entry := range listed.Entries {
			switch {
			case strings.HasPrefix(entry.Path, "."):
			case entry.Type == "folder":
				names = append(names, entry.Path+"/")
			default:
				names = append(names, entry.Path)
			}
		}
		return simple.Quoted("In the folder:", names, room)
	}
}

// meantFile is locate, which also takes a name in a person's words, such as shopping_list for shopping.txt.
func (f *files) meantFile(ctx context.Context, given string, least lookup.Fit, said *note.List) (string, error) {
	found, sentence, err := f.locate(ctx, given)
	if err == nil && sentence == "" && f.isMissing(f.mend(given, new(note.List))) && (f.mayBeElsewhere(given) || !f.isRefused(given)) {
		all, _ := f.allPaths(ctx)
		name := path.Base(filepath.ToSlash(given))
		found, sentence, err = filesByName.One(strings.TrimSuffix(name, path.Ext(name)), all, least)
	}
	said.Add(sentence)
	return found, err
}

func (f *files) readFile(ctx context.Context, args readFileArgs) (string, error) {
	said := simple.Notes(ctx)
	name, err := f.meantFile(ctx, args.Path, lookup.Near, said)
	if err != nil {
		return "", err
	}
	if _, info, err := f.existing(name); err == nil && info.IsDir() {
		listed, err := f.list(ctx, listArgs{Path: name, Depth: 3, Limit: 100})
		said.Add(listed.Note)
		if listed.Truncated {
			said.Addf("These are %d of %d; read a folder among them for more.", listed.Count, listed.Total)
		}
		return cmp.Or(listed.PlainText(), "The folder is empty."), err
	}
	read, err := f.read(ctx, readArgs{Path: name, Offset: args.Offset})
	if err != nil {
		return "", err
	}
	said.Add(read.Note)
	if read.Truncated {
		said.Addf("The file has %d lines; search_files finds text in the rest, or go on with offset=%d.", read.TotalLines, read.NextOffset)
	}
	return cmp.Or(unpadded(read.Content), "The file is empty."), nil
}

// searchFiles looks at names and contents at once, since a small model does not choose well between the two.
func (f *files) searchFiles(ctx context.Context, args searchFilesArgs) (string, error) {
	const most = 20
	all, _ := f.allPaths(ctx)
	named, _ := filesByName.Best(args.Query, all)
	if isGlob := strings.ContainsAny(args.Query, "*?") || strings.HasPrefix(args.Query, "."); isGlob {
		pattern := "**/*" + strings.TrimLeft(strings.TrimPrefix(args.Query, "**/"), "*")
		named = slices.DeleteFunc(slices.Clone(all), func(file string) bool { return !doublestar.MatchUnvalidated(pattern, file) })
	}
	search := grepArgs{Pat: args.Query, Path: ".", Literal: true, IgnoreCase: true, Limit: most}
	found, err := f.grep(ctx, search)
	if err != nil {
		return "", err
	}
	said := simple.Notes(ctx)
	if found.Count == 0 && len(named) == 0 {
		var how string
		found, how = f.grepLoosely(ctx, search)
		if found.Count > 0 {
			said.Addf("No line has %q. %s, these do.", args.Query, how)
		}
	}
	said.Add(found.Note)
	if found.Truncated {
		said.Addf("These are the first %d lines.", found.Count)
	}
	var parts []string
	if len(named) > 0 {
		parts = append(parts, fmt.Sprintf("Files with such a name (%d): %s", len(named), filesByName.List(named)))
	}
	if found.Count > 0 {
		parts = append(parts, found.PlainText())
	}
	if len(parts) == 0 {
		parts = append(parts, "Nothing was found. The files are: "+cmp.Or(filesByName.List(all), "none"))
	}
	return strings.Join(parts, "\n\n"), nil
}

// withoutMadeUpStart places a new file whose path starts with folders that do not exist, as /path/to/notes/a.txt.
func (f *files) withoutMadeUpStart(given string, said *note.List) string {
	if !filepath.IsAbs(given) || !f.mayBeElsewhere(given) || roots.Within(f.roots.Base(), given) {
		return given
	}
	parts := strings.Split(strings.Trim(filepath.ToSlash(given), "/"), "/")
	start := slices.IndexFunc(parts, func(part string) bool { return !f.isMissing(part) })
	if start < 0 {
		start = len(parts) - 1
	}
	meant := path.Join(parts[start:]...)
	said.Addf("%s was taken as %s, in the working folder.", shownPath(given), shownPath(meant))
	return meant
}

func (f *files) createFile(ctx context.Context, args writeFileArgs) (simple.Args, error) {
	name := f.withoutMadeUpStart(args.Path, simple.Notes(ctx))
	if _, info, err := f.existing(f.mend(name, new(note.List))); err == nil && info.Size() > 0 {
		return nil, fmt.Errorf("nothing was done: %s exists already; use append_to_file or edit_file", shownPath(name))
	}
	// Should the file appear meanwhile, appending loses nothing.
	return simple.Args{"path": name, "content": args.Content, "append": true}, nil
}

func (f *files) appendToFile(ctx context.Context, args writeFileArgs) (simple.Args, error) {
	said := simple.Notes(ctx)
	name, err := f.meantFile(ctx, args.Path, lookup.Around, said)
	if err != nil {
		return nil, fmt.Errorf("%w; create_file makes a new one", err)
	}
	line := strings.Trim(args.Content, "\n") + "\n"
	if !f.endsWithBreak(name) {
		line = "\n" + line
	}
	return simple.Args{"path": name, "content": line, "append": true}, nil
}

// endsWithBreak also holds for a file that is empty, or that write will refuse.
func (f *files) endsWithBreak(name string) bool {
	file, info, err := f.open(name)
	if err != nil {
		return true
	}
	defer file.Close()
	end := make([]byte, min(info.Size(), 2))
	_, _ = file.ReadAt(end, info.Size()-int64(len(end)))                                    // what cannot be read gets a line of its own
	return len(end) == 0 || bytes.HasSuffix(bytes.TrimSuffix(end, []byte{0}), []byte("\n")) // in UTF-16 a zero follows
}

func (f *files) editFile(ctx context.Context, args editFileArgs) (simple.Args, error) {
	name, err := f.meantFile(ctx, args.Path, lookup.Same, simple.Notes(ctx))
	return simple.Args{"path": name, "old": args.Old, "new": args.New}, err
}

func (f *files) moveFile(ctx context.Context, args moveFileArgs) (simple.Args, error) {
	said := simple.Notes(ctx)
	source, err := f.meantFile(ctx, args.Source, lookup.Same, said)
	if err != nil {
		return nil, err
	}
	to := filepath.ToSlash(f.withoutMadeUpStart(args.Destination, said))
	_, info, err := f.existing(to)
	switch isBare := !strings.Contains(to, "/"); {
	case err == nil && info.IsDir(), strings.HasSuffix(to, "/"), path.Ext(to) == "" && path.Ext(source) != "" && f.isFile(source):
		to = path.Join(to, path.Base(source))
	case isBare && to != path.Base(source):
		to = path.Join(path.Dir(source), to) // a new name, not a new place
	}
	if to != args.Destination {
		said.Addf("The destination was taken as %s.", shownPath(to))
	}
	return simple.Args{"source": source, "destination": to}, nil
}
