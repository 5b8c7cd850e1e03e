package main

import (
	"cmp"
	"context"
	"fmt"
	"regexp"

	"github.com/mcps/mcps/filesystem/internal/change"
	"github.com/mcps/mcps/filesystem/internal/search"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/roots"
	"github.com/mcps/mcps/internal/system/walk"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/internal/text/note"
)

type replaceArgs struct {
	Pat            string `json:"pat" alias:"pattern,regex" help:"Regular expression (RE2)"`
	New            string `json:"new" alias:"replacement" is:"literal" help:"Its replacement; $1 is a group"`
	Path           string `json:"path,omitempty" alias:"dir_path,file_path" default:"." help:"Folder or file"`
	Glob           string `json:"glob,omitempty" alias:"include" help:"Only files like *.go"`
	Literal        bool   `json:"literal,omitempty" help:"pat and new are plain text"`
	Word           bool   `json:"word,omitempty" alias:"-w" help:"Only whole words, as for a rename"`
	DryRun         bool   `json:"dry_run,omitempty" alias:"dryRun" help:"Only show the diff"`
	IgnoreCase     bool   `json:"ignore_case,omitempty" alias:"-i" is:"unlisted" help:"As in grep"`
	Multiline      bool   `json:"multiline,omitempty" is:"unlisted" help:"As in grep"`
	IncludeIgnored bool   `json:"include_ignored,omitempty" is:"unlisted" help:"As in grep"`
	permanence
}

type replaceResult struct {
	Replacements int         `json:"replacements"`
	Files        []fileCount `json:"files"`
	Diff         string      `json:"diff,omitempty"`
	Truncated    bool        `json:"truncated,omitempty"`
	Note         string      `json:"note,omitempty"`
	tool.Status
}

type fileCount struct {
	Path  string `json:"path"`
	Count int    `json:"count"`
}

func (f *files) replaceTool() tool.Tool {
	return tool.New(tool.Spec{
		Name: "replace", Description: "Replace every match in all the files that grep would find.",
		Overlaps: []tool.Overlap{tool.LikeWhen("edit", func(args replaceArgs) bool { return !args.DryRun })},
	}, f.replace)
}

func (f *files) replace(ctx context.Context, args replaceArgs) (replaceResult, error) {
	var said note.List
	args.Path = f.mend(args.Path, &said)
	options := search.Options{IgnoreCase: args.IgnoreCase, Literal: args.Literal, Multiline: args.Multiline, Word: args.Word}
	pattern, err := compile(args.Pat, options)
	if err != nil {
		return replaceResult{}, err
	}
	replacer, err := search.NewReplacer(pattern, args.New)
	if err != nil {
		return replaceResult{}, err
	}
	places, err := f.filesThatMatch(ctx, pattern, args, &said)
	if err != nil {
		return replaceResult{}, err
	}
	unlock, err := f.changer.Lock(ctx, places...)
	if err != nil {
		return replaceResult{}, err
	}
	defer unlock()
	revisions, counts, err := f.revise(ctx, replacer, places)
	if err != nil {
		return replaceResult{}, unchanged(err)
	}
	if len(revisions) == 0 {
		return replaceResult{Note: said.String()}, fmt.Errorf(`"pat" matches nothing in %s, so no file was changed`, args.Path)
	}
	if err := f.save(ctx, f.changer.Permanent(args.Permanent), "replace", revisions, args.DryRun, &said); err != nil {
		return replaceResult{}, unchanged(err)
	}
	if args.Literal || regexp.QuoteMeta(args.Pat) == args.Pat {
		warnOfWords(revisions, args, &said)
	}
	return f.reportReplacements(revisions, counts, args.DryRun, said), nil
}

// filesThatMatch searches as grep does. A link is left alone, since its target may lie outside what was asked for.
func (f *files) filesThatMatch(ctx context.Context, pattern *search.Pattern, args replaceArgs, said *note.List) ([]roots.Place, error) {
	keep, err := nameFilter(args.Glob)
	if err != nil {
		return nil, err
	}
	s := &searcher{
		files: f, tree: &tree{from: args.Path, Walker: walk.Walker{IncludeIgnored: args.IncludeIgnored, Keep: keep}},
		pattern: pattern, filesOnly: true, skipLinks: true, pageEnd: maxFiles, enough: maxFiles + 1,
	}
	matches, seen, err := s.run(ctx, 0)
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	if seen > maxFiles {
		return nil, fmt.Errorf(`"pat" matches in over %d files, so none was changed; narrow "path" or "glob"`, maxFiles)
	}
	*said = append(*said, s.leftOut()...)
	places := make([]roots.Place, len(matches))
	for i, m := range matches {
		places[i], err = f.writable(m.file)
		if err != nil {
			return nil, err
		}
	}
	return places, nil
}

// revise reads the files again, now that they are locked, and returns those that have a match.
func (f *files) revise(ctx context.Context, replacer *search.Replacer, places []roots.Place) ([]revision, []fileCount, error) {
	var (
		revisions []revision
		counts    []fileCount
		size      int
	)
	for _, place := range places {
		name := f.shortName(place.Path)
		before, err := load(place)
		if err != nil {
			return nil, nil, f.explain("change", name, err)
		}
		after := *before
		count, err := replacer.Apply(ctx, &after)
		if err == nil && isNotebook(name) {
			err = keepsNotebookWhole(before, &after)
		}
		if err != nil {
			return nil, nil, f.explain("change", name, err)
		}
		if count == 0 {
			continue
		}
		size += max(len(before.Stored()), len(after.Stored()))
		if size > change.MaxKept {
			return nil, nil, fmt.Errorf(`the files that match are over %d MiB together; narrow "path" or "glob"`, change.MaxKept>>20)
		}
		revisions = append(revisions, revision{place, before, &after})
		counts = append(counts, fileCount{name, count})
	}
	return revisions, counts, nil
}

func warnOfWords(revisions []revision, args replaceArgs, said *note.List) {
	if args.Word {
		return
	}
	for _, r := range revisions {
		if example := r.before.WordAround(args.Pat); example != "" {
			said.Addf(`Matches inside longer words count too, as in %q; "word" leaves those alone.`, clip.Abbreviate(example, 40))
			return
		}
	}
}

func (f *files) reportReplacements(revisions []revision, counts []fileCount, dryRun bool, said note.List) replaceResult {
	result := replaceResult{Files: tool.Fit(counts, clip.Aside.Of(f.room))}
	for _, c := range counts {
		result.Replacements += c.Count
	}
	more := len(counts) - len(result.Files)
	if more > 0 {
		said.Addf("%d more files are not listed.", more)
	}
	room := f.room - tool.Size(result.Files) - clip.Size(said.String())
	if !dryRun {
		room = min(room, diffRoom)
	}
	result.Diff, result.Truncated = f.diff(revisions, room, &said)
	result.Truncated = result.Truncated || more > 0
	result.Note = said.String()
	return result
}
