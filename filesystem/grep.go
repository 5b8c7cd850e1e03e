package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/mcps/mcps/filesystem/internal/search"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/walk"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/internal/text/note"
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
	Multiline bool `json:"multiline,omitempty" help:"Let a match, and a dot, span lines"`

	Before        int    `json:"before,omitempty" alias:"-B" min:"0" max:"100" is:"unlisted" help:"Lines to show before each match"`
	After         int    `json:"after,omitempty" alias:"-A" min:"0" max:"100" is:"unlisted" help:"Lines to show after each match"`
	OutputMode    string `json:"output_mode,omitempty" enum:"content,files_with_matches,count" is:"unlisted" help:"What to return"`
	CaseSensitive *bool  `json:"case_sensitive,omitempty" is:"unlisted" help:"The opposite of ignore_case"`
}

// simplified turns the arguments that models know from other tools into our own.
func (args grepArgs) simplified(said *note.List) grepArgs {
	args.Before = cmp.Or(args.Before, args.Context)
	args.After = cmp.Or(args.After, args.Context)
	args.FilesOnly = args.FilesOnly || args.OutputMode == "files_with_matches"
	args.IgnoreCase = args.IgnoreCase || args.CaseSensitive != nil && !*args.CaseSensitive
	if args.OutputMode == "count" {
		said.Add(`Matches are not counted by file; "total" counts them all.`)
	}
	return args
}

type grepResult struct {
	Matches    []string `json:"matches"`
	Count      int      `json:"count"`
	Total      *int     `json:"total,omitempty"`
	Truncated  bool     `json:"truncated"`
	NextOffset int      `json:"next_offset,omitempty"`
	Note       string   `json:"note,omitempty"`
	tool.Status

	found []match // what each of Matches shows
}

func (f *files) grepTool() tool.Tool {
	const description = "Search inside files, PDF and Office too. Each match is path:line:text."
	return tool.New(tool.Spec{Name: "grep", Description: description, Effect: tool.Reads}, f.grepOrHint)
}

func (f *files) grep(ctx context.Context, args grepArgs) (grepResult, error) {
	var said note.List
	args = args.simplified(&said)
	args.Path = f.mend(args.Path, &said)
	pattern, err := compile(args.Pat, search.Options{IgnoreCase: args.IgnoreCase, Literal: args.Literal, Multiline: args.Multiline})
	if err != nil {
		return grepResult{}, err
	}
	keep, err := nameFilter(args.Glob)
	if err != nil {
		return grepResult{}, err
	}
	pageEnd := args.Offset + min(args.Limit, clip.MostItems(f.room))
	s := &searcher{
		files: f, tree: &tree{from: args.Path, Walker: walk.Walker{IncludeIgnored: args.IncludeIgnored, Keep: keep}},
		pattern: pattern, filesOnly: args.FilesOnly, pageEnd: pageEnd, enough: pageEnd + countedBeyond,
		inDocuments: true, phrase: acrossLines(args), indented: f.plainText || args.Before+args.After > 0 || pattern.SpansLines(),
	}
	page, seen, err := s.run(ctx, args.Offset)
	if err != nil {
		return grepResult{}, err
	}
	matches := f.showMatches(ctx, page, args)
	paging := tool.NewPage(args.Offset, len(matches), seen)
	result := grepResult{Matches: matches, Count: paging.Count, Truncated: paging.Truncated, NextOffset: paging.NextOffset, found: page}
	said = append(said, s.leftOut()...)
	if seen < s.enough {
		result.Total = &seen
	} else {
		said.Addf("There are at least %d matches; narrow the search.", s.enough)
	}
	if seen == 0 && f.isFile(args.Path) {
		said.Add("Nothing in the file matches. Use read to see what it says.")
	}
	if slices.ContainsFunc(page[:len(matches)], func(m match) bool { return m.cut }) && !args.FilesOnly {
		said.Add("Long matches are cut at …; read shows them whole.")
	}
	result.Note = said.String()
	return result, ctx.Err()
}

func compile(expression string, options search.Options) (*search.Pattern, error) {
	if len(expression) > maxPattern {
		return nil, fmt.Errorf(`"pat" must have at most %d bytes`, maxPattern)
	}
	pattern, err := search.Compile(expression, options)
	if _, isSyntax := errors.AsType[*syntax.Error](err); isSyntax {
		const advice = `set "literal" to search for plain text (RE2 has no lookaround or backreferences)`
		return nil, fmt.Errorf(`"pat": %s; %s`, clip.Abbreviate(err.Error(), 200), advice)
	}
	return pattern, err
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
	matcher, err := newGlobMatcher("glob", glob)
	return func(e walk.Entry) bool {
		if exclude {
			return !matcher.matches(e.Path)
		}
		return e.IsDir() || matcher.matches(e.Path)
	}, err
}
