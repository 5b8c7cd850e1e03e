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

// A ruleSet holds the ignore rules of one folder, and leads to those of the folders above. It may be nil.
type ruleSet struct {
	outer *ruleSet
	rules []rule
	// A path of the walk is made relative to the folder by cutting strip bytes
	// or, for a folder above the start, by putting lead before it.
	strip int
	lead  string
}

// within returns the rules that hold inside a folder, whose entries' paths start with prefix.
func (s *ruleSet) within(folder roots.Place, prefix string, has func(name string) bool) *ruleSet {
	var rules []rule
	if has(".git") {
		s = nil // a repository answers to no outer one
		rules = readRules(folder.Child(".git/info/exclude"))
	}
	if has(".gitignore") {
		rules = append(rules, readRules(folder.Child(".gitignore"))...)
	}
	if len(rules) == 0 {
		return s
	}
	return &ruleSet{outer: s, rules: rules, strip: len(prefix)}
}

// rulesAbove returns the rules that start inherits, from the top of its repository or project down.
func rulesAbove(start roots.Place, projects []string) *ruleSet {
	chain := []roots.Place{start} // and the folders above it, nearest first
	top := 0                      // the index of the outermost whose rules count
	for folder := start; ; chain = append(chain, folder) {
		if exists(folder.Child(".git")) {
			top = len(chain) - 1
			break
		}
		if slices.Contains(projects, folder.Path) {
			top = len(chain) - 1
		}
		parent := folder.Parent()
		if parent.Path == folder.Path || !exists(parent) {
			break
		}
		folder = parent
	}
	var rules *ruleSet
	for _, folder := range slices.Backward(chain[1 : top+1]) {
		inner := rules.within(folder, "", func(name string) bool { return exists(folder.Child(name)) })
		if inner != rules && inner != nil {
			down, _ := filepath.Rel(folder.Path, start.Path) // both are absolute
			inner.lead = filepath.ToSlash(down) + "/"
		}
		rules = inner
	}
	return rules
}

func exists(place roots.Place) bool {
	_, err := place.Stat()
	return err == nil
}

// readRules treats a file that cannot be read as empty, as git does.
func readRules(place roots.Place) []rule {
	file, _, err := place.OpenRegular(os.O_RDONLY)
	if err != nil {
		return nil
	}
	defer file.Close()
	content, _ := io.ReadAll(bom.NewReader(io.LimitReader(file, maxIgnoreFile)))
	var rules []rule
	for line := range strings.Lines(string(content)) {
		if r, ok := parseRule(line); ok {
			rules = append(rules, r)
		}
	}
	return rules
}

// ignores lets the last matching rule of the nearest folder decide.
func (s *ruleSet) ignores(entry string, isFolder bool) bool {
	for ; s != nil; s = s.outer {
		relative := s.lead + entry[s.strip:]
		name := path.Base(entry)
		for _, r := range slices.Backward(s.rules) {
			if r.matches(relative, name, isFolder) {
				return !r.negated
			}
		}
	}
	return false
}
