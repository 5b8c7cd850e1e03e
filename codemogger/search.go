package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mcps/mcps/codemogger/internal/index"
	"github.com/mcps/mcps/internal/mcp/tool"
)

// maxQuery is the most characters in a query.
const maxQuery = 4000

type searchArgs struct {
	Query          string `json:"query"                    help:"A name, or what the code does in plain words"`
	Mode           string `json:"mode,omitempty"           help:"semantic also matches related words; keyword only those given" enum:"semantic,keyword" default:"semantic"`
	Limit          int    `json:"limit,omitempty"          help:"Most hits to return"                                                                   default:"10"       min:"1" max:"50"`
	IncludeSnippet bool   `json:"includeSnippet,omitempty" help:"Show the code of each hit"                                                             default:"true"                      is:"literal"`
	Path           string `json:"path,omitempty"           help:"Only in this folder, file or glob"                                                                                                      alias:"directory"`
	Language       string `json:"language,omitempty"       help:"Only in this language, such as python"`
}

func (h handlers) search(ctx context.Context, args searchArgs) (tool.Content, error) {
	if strings.TrimSpace(args.Query) == "" {
		return tool.Content{}, errors.New("query is empty; give a name, or say what the code does")
	}
	if utf8.RuneCountInString(args.Query) > maxQuery {
		return tool.Content{}, fmt.Errorf("query has more than %d characters; give a name or one sentence", maxQuery)
	}
	keep, err := h.filter(args.Path, args.Language)
	if err != nil {
		return tool.Content{}, err
	}
	roots, notes, err := h.prepare(ctx)
	if err != nil {
		return tool.Content{}, err
	}
	if len(roots) == 0 {
		return tool.Content{
			Text: "No results: nothing is indexed yet. Call codemogger_index with the project's directory, then search again.",
		}, nil
	}
	answer, err := h.index.Search(ctx, index.Request{Query: args.Query, Literal: args.Mode == "keyword", Limit: args.Limit, Keep: keep})
	if err != nil {
		return tool.Content{}, err
	}
	var paths []string
	for _, root := range roots {
		paths = append(paths, root.Path)
		if !root.Finished {
			notes = append(notes, fmt.Sprintf("Only part of %s is indexed so far; codemogger_index finishes it.", root.Path))
		}
	}
	notes = append(notes, answer.Notes...)
	if answer.FilteredOut > 0 {
		notes = append(notes, fmt.Sprintf("Matches left out by path or language: %d.", answer.FilteredOut))
	}
	ending := ""
	if len(notes) > 0 {
		ending = "\n\n" + strings.Join(notes, "\n")
	}
	if len(answer.Hits) == 0 {
		return tool.Content{Text: fmt.Sprintf("No results for %q (%s mode) in %s. Try other words, or index another directory.%s",
			tool.Abbreviate(args.Query, 200), args.Mode, strings.Join(paths, ", "), ending)}, nil
	}
	return tool.Content{Text: renderHits(answer.Hits, args.IncludeSnippet, h.limit.Room()-tool.TextSize(ending)) + ending}, nil
}

// prepare returns the roots. If there are none it indexes the working directory, or goes on with that, if it is in a repository.
func (h handlers) prepare(ctx context.Context) (roots []index.Root, notes []string, err error) {
	roots, err = h.index.Roots(ctx)
	chosen := slices.ContainsFunc(roots, func(r index.Root) bool { return r.Finished || r.Path != h.workDir })
	if err != nil || chosen || !h.inRepository() {
		return roots, nil, err
	}
	report, err := h.index.Update(ctx, h.workDir)
	note := fmt.Sprintf("Indexed %s first: %d files.", h.workDir, report.Changed+report.Unchanged)
	return []index.Root{{Path: h.workDir, Finished: true}}, []string{note}, err
}

// inRepository does not count a repository that is the whole home folder, as one of dotfiles is.
func (h handlers) inRepository() bool {
	home, _ := h.realPath("~/")
	for folder := h.workDir; folder != filepath.Dir(folder) && folder != "" && folder != home; folder = filepath.Dir(folder) {
		for _, mark := range []string{".git", ".hg", ".jj", ".svn"} {
			if _, err := os.Lstat(filepath.Join(folder, mark)); err == nil {
				return true
			}
		}
	}
	return false
}
