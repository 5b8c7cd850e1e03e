package walk

import (
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/system/roots"
	"github.com/mcps/mcps/internal/text/bom"
)

// maxIgnoreFile is how much of an ignore file is read.
const maxIgnoreFile = 1 << 20

// A scope is what decides, in one folder, which entries are ignored.
type scope struct {
	rules       *ruleSet
	repository  *repository // nil outside one
	onlyTracked bool
}

// A ruleSet holds the ignore rules of one folder, and leads to those of the folders above. It may be nil.
type ruleSet struct {
	position
	outer *ruleSet
	rules []rule
}

// A position makes a path of the walk relative to a folder: by cutting strip
// bytes or, for a folder above the start, by putting lead before it.
type position struct {
	strip int
	lead  string
}

func (p position) relative(entry string) string { return p.lead + entry[p.strip:] }

// within returns the scope inside a folder.
func (w *Walker) within(in scope, folder roots.Place, at position, has func(name string) bool) scope {
	var rules []rule
	if has(".git") {
		// A repository answers to no outer one.
		in = scope{repository: openRepository(folder.Path, at)}
		rules = in.repository.rules(w.Environ)
	}
	if has(".gitignore") {
		rules = append(rules, readRules(folder.Child(".gitignore"))...)
	}
	if len(rules) > 0 {
		in.rules = &ruleSet{position: at, outer: in.rules, rules: rules}
	}
	return in
}

// scopeAbove returns what start inherits, from the top of its repository or project down.
func (w *Walker) scopeAbove(start roots.Place) (in scope) {
	chain := []roots.Place{start} // and the folders above it, nearest first
	top := 0                      // the index of the outermost whose rules count
	for folder := start; ; chain = append(chain, folder) {
		// The repository may begin above the roots. Its index counts even so, but only the ignore files inside them can be read.
		if hasGit(folder.Path) {
			top = len(chain) - 1
			break
		}
		if slices.Contains(w.Projects, folder.Path) {
			top = len(chain) - 1
		}
		parent := folder.Parent()
		if parent.Path == folder.Path {
			break
		}
		folder = parent
	}
	for _, folder := range slices.Backward(chain[1 : top+1]) {
		down, _ := filepath.Rel(folder.Path, start.Path) // both are absolute
		in = w.within(in, folder, position{lead: filepath.ToSlash(down) + "/"}, func(name string) bool {
			return name != ".git" || hasGit(folder.Path) // a .gitignore that is not there has no rules
		})
	}
	return in
}

func hasGit(folder string) bool {
	_, err := os.Lstat(filepath.Join(folder, ".git"))
	return err == nil
}

// readText treats a file that cannot be read as empty, as git does.
func readText(place roots.Place) string {
	file, _, err := place.OpenRegular(os.O_RDONLY)
	if err != nil {
		return ""
	}
	defer file.Close()
	content, _ := io.ReadAll(bom.NewReader(io.LimitReader(file, maxIgnoreFile)))
	return string(content)
}

func readRules(place roots.Place) []rule { return parseRules(readText(place)) }

func parseRules(text string) []rule {
	var rules []rule
	for line := range strings.Lines(text) {
		if r, ok := parseRule(line); ok {
			rules = append(rules, r)
		}
	}
	return rules
}

// ignores lets the last matching rule of the nearest folder decide.
func (s *ruleSet) ignores(entry string, isFolder bool) bool {
	for ; s != nil; s = s.outer {
		relative := s.relative(entry)
		name := path.Base(entry)
		for _, r := range slices.Backward(s.rules) {
			if r.matches(relative, name, isFolder) {
				return !r.negated
			}
		}
	}
	return false
}
