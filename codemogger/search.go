package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mcps/mcps/codemogger/internal/index"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/roots"
	"github.com/mcps/mcps/internal/text/clip"
)

// maxQuery is the most characters in a query.
const maxQuery = 4000

const nothingIndexed = "No results: nothing is indexed yet. Call codemogger_index with the project's directory, then search again."

type searchArgs struct {
	Query          string `json:"query" help:"A name, or what the code does"`
	Mode           string `json:"mode,omitempty" enum:"semantic,keyword" default:"semantic" help:"keyword matches only the words given"`
	Limit          int    `json:"limit,omitempty" default:"10" min:"1" max:"50" help:"Most hits"`
	Offset         int    `json:"offset,omitempty" min:"0" help:"Hits to skip"`
	IncludeSnippet bool   `json:"includeSnippet,omitempty" default:"true" is:"literal" help:"Show code of the first hits"`
	Path           string `json:"path,omitempty" alias:"directory" help:"Only in this folder, file or glob"`
	Language       string `json:"language,omitempty" help:"Only this one, such as python"`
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
		return tool.Content{Text: nothingIndexed}, nil
	}
	answer, err := h.index.Search(ctx, index.Request{
		Query: args.Query, Literal: args.Mode == "keyword", Offset: args.Offset, Limit: args.Limit, Keep: keep,
	})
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
	return tool.Content{Text: h.reply(args, answer, strings.Join(paths, ", "), notes)}, nil
}

func (h handlers) reply(args searchArgs, answer index.Answer, scope string, notes []string) string {
	var opening string
	switch {
	case len(answer.Hits) == 0 && answer.Total > 0:
		return fmt.Sprintf("There are only %d hits; give a lower offset.", answer.Total) + ending(notes)
	case answer.Undefined != "" && len(answer.Hits) == 0:
		if len(answer.Similar) > 0 {
			notes = slices.Insert(notes, 0, "These have some of its words: "+strings.Join(answer.Similar, ", ")+".")
		}
		return fmt.Sprintf("No results: %.200s is not defined in %s.", answer.Undefined, scope) + ending(notes)
	case len(answer.Hits) == 0:
		return fmt.Sprintf("No results for %q (%s mode) in %s. Try other words, or index another directory.",
			clip.Abbreviate(args.Query, 200), args.Mode, scope) + ending(notes)
	case answer.Unparsed:
		opening = fmt.Sprintf("No definition of %.200s was recognised, but some of these are in files that were not parsed whole, "+
			"so one may define it:\n\n", answer.Undefined)
	case answer.Undefined != "":
		opening = fmt.Sprintf("No definition is named %.200s. These only mention it:\n\n", answer.Undefined)
	}
	root := answer.Hits[0].Root
	if slices.ContainsFunc(answer.Hits, func(hit index.Hit) bool { return hit.Root != root }) {
		root = ""
	} else {
		notes = slices.Insert(notes, 0, fmt.Sprintf("Paths start at %s.", root))
	}
	text, count := renderHits(answer.Hits, args, root, h.limit.Room()-clip.NoteRoom-clip.Size(opening+ending(notes)))
	if next := args.Offset + count; next < answer.Total {
		notes = append(notes, fmt.Sprintf("There are more hits; call again with offset=%d.", next))
	}
	return opening + text + ending(notes)
}

// prepare returns the roots. If there are none it indexes the working directory, or goes on with that, if it may be a project.
func (h handlers) prepare(ctx context.Context) (roots []index.Root, notes []string, err error) {
	roots, err = h.index.Roots(ctx)
	chosen := slices.ContainsFunc(roots, func(r index.Root) bool { return r.Finished || r.Path != h.workDir })
	if err != nil || chosen || !h.mayBeProject() {
		return roots, nil, err
	}
	report, err := h.index.Update(ctx, h.workDir)
	note := fmt.Sprintf("Indexed %s first: %d files.", h.workDir, report.Changed+report.Unchanged)
	return []index.Root{{Path: h.workDir, Finished: true}}, []string{note}, err
}

// mayBeProject is false for the home folder and those above it, where a client starts a server for want of any better.
func (h handlers) mayBeProject() bool {
	home, _ := h.realPath("~/")
	return h.workDir != "" && h.workDir != filepath.Dir(h.workDir) && !roots.Within(h.workDir, home)
}
