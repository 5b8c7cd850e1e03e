package main

import (
	"context"
	"fmt"
	"iter"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"

	"github.com/mcps/mcps/internal/system/walk"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/internal/text/note"
)

// maxAlternatives bounds the ways to read a glob's braces, each of which is tried on every path.
const maxAlternatives = 1000

// treeArgs are shared by the tools that walk a tree.
type treeArgs struct {
	IncludeIgnored bool `json:"include_ignored,omitempty" alias:"no_ignore" help:"Include what .gitignore leaves out"`
	Offset         int  `json:"offset,omitempty" min:"0" max:"1000000" help:"Results to skip"`
}

// A tree is one walk, from a folder as the caller named it.
type tree struct {
	walk.Walker
	from string
}

// walk starts the walk. project is a folder whose ignore files count even outside a repository, as the working folder's do.
func (f *files) walk(ctx context.Context, t *tree, project string) (iter.Seq[walk.Entry], error) {
	start, info, err := f.existing(t.from)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return nil, fmt.Errorf(`%s is not a folder; "path" must be one`, t.from)
	}
	for _, folder := range []string{".", project} {
		if place, err := f.roots.Resolve(folder); err == nil {
			t.Projects = append(t.Projects, place.Path)
		}
	}
	t.Environ = f.environ
	keep := t.Keep
	t.Keep = func(e walk.Entry) bool {
		isPrivate := e.IsDir() && f.roots.IsPrivate(e.Place().Path)
		return !isPrivate && (keep == nil || keep(e))
	}
	entries, err := t.Entries(ctx, start)
	return entries, f.explain("list", t.from, err)
}

// name returns a path of the walk as the caller can use it again.
func (t *tree) name(entry string) string {
	if strings.Contains(t.from, "..") {
		return strings.TrimSuffix(t.from, "/") + "/" + entry // "link/.." must not be cleaned away
	}
	if strings.HasSuffix(entry, "/") {
		return path.Join(filepath.ToSlash(t.from), entry) + "/"
	}
	return path.Join(filepath.ToSlash(t.from), entry)
}

// prefix returns what name puts before every entry.
func (t *tree) prefix() string { return strings.TrimSuffix(t.name("entry"), "entry") }

// leftOut says what the finished walk did not show.
func (t *tree) leftOut() note.List {
	var said note.List
	t.tell(&said, t.Ignored, "Left out by .gitignore (set include_ignored to see them)")
	t.tell(&said, t.Unreadable, "Could not be read")
	return said
}

func (t *tree) tell(said *note.List, tally walk.Tally, what string) {
	if tally.Count == 0 {
		return
	}
	var names []string
	for _, entry := range tally.First {
		names = append(names, clip.Abbreviate(entry, 60))
	}
	if more := tally.Count - len(names); more > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	said.Addf("%s: %s.", what, strings.Join(names, ", "))
}

// A globMatcher matches paths as people mean a glob.
type globMatcher struct {
	pattern string
	// accented means that a name may match in its composed form only.
	accented bool
}

func newGlobMatcher(argument, pattern string) (globMatcher, error) {
	pattern = withLiteralBrackets(norm.NFC.String(pattern))
	return globMatcher{pattern, !isASCII(pattern)}, checkGlob(argument, pattern)
}

func (g globMatcher) matches(path string) bool {
	if g.accented {
		path = norm.NFC.String(path)
	}
	return doublestar.MatchUnvalidated(g.pattern, path)
}

// withLiteralBrackets lets [id] match itself as well as an i or a d, since web frameworks name folders so.
func withLiteralBrackets(pattern string) string {
	if !strings.Contains(pattern, "[") {
		return pattern
	}
	brackets := regexp.MustCompile(`\\.|\[\[[^\]\[\\/{},*?]+\]\]|\[[^\]\[\\/{},*?]{2,}\]`)
	return brackets.ReplaceAllStringFunc(pattern, func(found string) string {
		if found[0] == '\\' {
			return found
		}
		return "{" + found + "," + strings.NewReplacer("[", `\[`, "]", `\]`).Replace(found) + "}"
	})
}

func checkGlob(argument, pattern string) error {
	if len(pattern) > 4096 || !doublestar.ValidatePattern(pattern) {
		return fmt.Errorf(`%q is not a valid glob of at most 4096 bytes; close each [ and {, or put \ before it`, argument)
	}
	ways := 1
	for _, group := range strings.Split(pattern, "{")[1:] {
		ways *= 1 + strings.Count(group, ",")
		if ways > maxAlternatives {
			return fmt.Errorf("the braces in %q make more than %d alternatives", argument, maxAlternatives)
		}
	}
	return nil
}
