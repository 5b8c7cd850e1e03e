package main

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/mcps/mcps/filesystem/internal/search"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/walk"
)

const (
	maxPattern = 10_000
	// countedBeyond is how many matches past the page are counted, for a total, before the search stops.
	countedBeyond = 1000
)

type grepArgs struct {
	Pat        string `json:"pat" alias:"pattern,regex,query" help:"Regular expression (RE2)"`
	Path       string `json:"path,omitempty" alias:"dir_path" default:"." help:"Folder or file to search"`
	Glob       string `json:"glob,omitempty" alias:"include,include_pattern,file_pattern" help:"Only files like *.go or src/**; !*.md excludes"`
	IgnoreCase bool   `json:"ignore_case,omitempty" alias:"-i,case_insensitive" help:"Ignore letter case"`
	Literal    bool   `json:"literal,omitempty" alias:"fixed_strings" help:"pat is plain text"`
	Context    int    `json:"context,omitempty" alias:"-C" min:"0" max:"100" help:"Lines to show around each match"`
	FilesOnly  bool   `json:"files_only,omitempty" alias:"names_only" help:"Return only the paths"`
	Limit      int    `json:"limit,omitempty" alias:"head_limit,max_results,total_max_matches" default:"50" min:"1" help:"Most results"`
	treeArgs
}

type grepResult struct {
	Matches    []string `json:"matches"`
	Count      int      `json:"count"`
	Total      *int     `json:"total,omitempty"`
	Truncated  bool     `json:"truncated"`
	NextOffset int      `json:"next_offset,omitempty"`
	Note       string   `json:"note,omitempty"`
	tool.Status
}

func (f *files) grepTool() tool.Tool {
	return tool.New(tool.Spec{Name: "grep", Description: "Search inside files. Each match is path:line:text.", Effect: tool.Reads}, f.grep)
}

func (f *files) grep(ctx context.Context, args grepArgs) (grepResult, error) {
	pattern, err := args.compile()
	if err != nil {
		return grepResult{}, err
	}
	keep, err := nameFilter(args.Glob)
	if err != nil {
		return grepResult{}, err
	}
	pageEnd := args.Offset + min(args.Limit, tool.MostItems(f.room))
	s := &searcher{
		files: f, tree: &tree{from: args.Path, Walker: walk.Walker{IncludeIgnored: args.IncludeIgnored, Keep: keep}},
		pattern: pattern, filesOnly: args.FilesOnly, pageEnd: pageEnd, enough: pageEnd + countedBeyond,
	}
	page, seen, err := s.run(ctx, args.Offset)
	if err != nil {
		return grepResult{}, err
	}
	matches := f.showMatches(ctx, page, args)
	paging := tool.NewPage(args.Offset, len(matches), seen)
	result := grepResult{Matches: matches, Count: paging.Count, Truncated: paging.Truncated, NextOffset: paging.NextOffset}
	said := s.leftOut()
	if seen < s.enough {
		result.Total = &seen
	} else {
		said.add("There are at least %d matches; narrow the search.", s.enough)
	}
	if slices.ContainsFunc(page[:len(matches)], func(m match) bool { return m.cut }) && !args.FilesOnly {
		said.add("Long lines are cut at …; read shows them whole.")
	}
	result.Note = said.String()
	return result, ctx.Err()
}

func (args grepArgs) compile() (*search.Pattern, error) {
	if len(args.Pat) > maxPattern {
		return nil, fmt.Errorf(`"pat" must have at most %d bytes`, maxPattern)
	}
	if args.Literal {
		args.Pat = regexp.QuoteMeta(args.Pat)
	}
	pattern, err := search.Compile(args.Pat, args.IgnoreCase)
	if _, isSyntax := errors.AsType[*syntax.Error](err); isSyntax {
		const advice = `set "literal" to search for plain text (RE2 has no lookaround or backreferences)`
		return nil, fmt.Errorf(`"pat": %s; %s`, tool.Abbreviate(err.Error(), 200), advice)
	}
	if err != nil {
		return nil, fmt.Errorf(`"pat" cannot match: %w`, err)
	}
	return pattern, nil
}

// nameFilter reads a glob as grep tools do: without a slash it is matched against a name at any depth.
func nameFilter(glob string) (func(walk.Entry) bool, error) {
	glob, exclude := strings.CutPrefix(glob, "!")
	if glob == "" {
		return func(walk.Entry) bool { return true }, nil
	}
	if !strings.Contains(glob, "/") {
		if strings.Contains(glob, ",") && !strings.Contains(glob, "{") {
			glob = "{" + strings.ReplaceAll(glob, ", ", ",") + "}"
		}
		glob = "**/" + glob
	}
	glob = strings.TrimPrefix(glob, "./")
	if strings.HasSuffix(glob, "/") {
		glob += "**"
	}
	return func(e walk.Entry) bool {
		if exclude {
			return !doublestar.MatchUnvalidated(glob, e.Path)
		}
		return e.IsDir() || doublestar.MatchUnvalidated(glob, e.Path)
	}, checkGlob("glob", glob)
}
