package chunk

import (
	"slices"
	"strings"
	"unicode"
)

// Summary returns the start of the comment, up to the end of its first sentence or paragraph.
func (c Chunk) Summary() string {
	const maxLines = 3
	var lines []string
	for _, line := range c.Doc {
		isText := strings.ContainsFunc(line, unicode.IsLetter) &&
			!hasAnyPrefix(strings.TrimLeft(line, "/* "), []string{"@", "#[", "[", "<summary>"})
		if !isText && len(lines) > 0 || len(lines) == maxLines {
			break
		}
		if isText {
			lines = append(lines, line)
		}
	}
	summary, _, _ := strings.Cut(strings.Join(lines, " "), ". ")
	return summary
}

// commentStart returns the first of the lines of comment and annotation that lie between floor and start.
func (l *Language) commentStart(lines []string, start, floor int) int {
	for !l.Prose && start-1 > floor {
		above := start - 1
		line := strings.TrimSpace(lines[above-1])
		switch {
		case l.blockComment[1] != "" && strings.HasSuffix(line, l.blockComment[1]):
			for above > floor+1 && !strings.Contains(lines[above-1], l.blockComment[0]) {
				above--
			}
			if !strings.HasPrefix(strings.TrimSpace(lines[above-1]), l.blockComment[0]) {
				return start
			}
		case !hasAnyPrefix(line, l.comments) && !hasAnyPrefix(line, l.annotations):
			return start
		}
		start = above
	}
	return start
}

func hasAnyPrefix(text string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// fill sorts a chunk's own lines into Doc and Code.
func (l *Language) fill(c *Chunk, lines []string, owns func(line int) bool) {
	inDocstring := false
	afterHead := false
	for n := c.Start; n <= c.End; n++ {
		line := strings.TrimSpace(lines[n-1])
		if !owns(n) {
			if n != c.Line {
				continue
			}
			line = line[:min(len(line), maxLabel)] // thousands of definitions may share it
		}
		isDoc := n < c.Line || inDocstring || afterHead && strings.HasPrefix(strings.TrimPrefix(line, "r"), `"""`)
		if isDoc {
			c.Doc = append(c.Doc, line)
			inDocstring = n > c.Line && inDocstring != (strings.Count(line, `"""`) == 1)
		} else {
			c.Code = append(c.Code, line)
		}
		afterHead = l.docstrings && strings.HasSuffix(line, ":")
	}
}
