package walk

import (
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// A rule is one line of an ignore file.
type rule struct {
	pattern string // in doublestar's dialect
	// ending is the literal text that the pattern ends with, which rules out most paths at once.
	ending                         string
	negated, anchored, foldersOnly bool
}

// fromGit translates git's patterns, which have named classes but no braces.
var fromGit = strings.NewReplacer(
	`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`,
	"[:alnum:]", "a-zA-Z0-9", "[:alpha:]", "a-zA-Z", "[:digit:]", "0-9", "[:xdigit:]", "a-fA-F0-9",
	"[:lower:]", "a-z", "[:upper:]", "A-Z", "[:space:]", " \t\r\n", "[:blank:]", " \t",
)

func parseRule(line string) (r rule, ok bool) {
	line = strings.TrimRight(line, "\r\n")
	if strings.HasPrefix(line, "#") {
		return r, false
	}
	trimmed := strings.TrimRight(line, " ")
	if trimmed != line && strings.HasSuffix(trimmed, `\`) {
		trimmed += " "
	}
	line, r.negated = strings.CutPrefix(trimmed, "!")
	line, r.foldersOnly = strings.CutSuffix(line, "/")
	r.anchored = strings.Contains(line, "/")
	r.pattern = fromGit.Replace(strings.TrimPrefix(line, "/"))
	if strings.HasSuffix(r.pattern, "/**") {
		r.pattern += "/*" // for git that is the folder's content, without the folder
	}
	r.ending = r.pattern[strings.LastIndexAny(r.pattern, `*?]\/`)+1:]
	return r, r.pattern != "" && doublestar.ValidatePattern(r.pattern)
}

func (r rule) matches(relative, name string, isFolder bool) bool {
	if r.foldersOnly && !isFolder || !strings.HasSuffix(name, r.ending) {
		return false
	}
	if r.anchored {
		name = relative
	}
	return doublestar.MatchUnvalidated(r.pattern, name)
}
