// Package patch reads unified diffs and the "*** Begin Patch" form of OpenAI's
// models, and finds where their hunks belong.
package patch

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/text/clip"
)

// A File is what a patch does to one file.
type File struct {
	// From is "" for a new file, and To for a deleted one. They differ for a rename or a copy.
	From, To string
	Copy     bool
	// Compared means that the names differ although the patch does not say that the file is renamed.
	Compared bool
	// WasEmpty means that the patch deletes a file which, by git's hash, had no content.
	WasEmpty bool
	// Short means that the patch ends in changed lines before its last hunk's counts are met. Models miscount, so that proves nothing.
	Short bool
	// Executable is nil if the patch does not give a mode.
	Executable *bool
	Hunks      []Hunk
}

// OnlyAdds reports whether the hunks are those of a file that was empty, as "@@ -0,0" says.
func (f File) OnlyAdds() bool {
	return len(f.Hunks) == 1 && f.Hunks[0].numbered && f.Hunks[0].start == 0 && f.Hunks[0].old() == ""
}

// A Hunk is some lines to find, and the changes among them.
type Hunk struct {
	lines []line
	// start is the number of the first old line, if numbered. With no old lines, it is that of the line before.
	start    int
	numbered bool
	// anchors are lines that come before the hunk, such as the start of its class and of its method.
	anchors []string
	atEnd   bool
	// The last line of that side has no line end.
	oldUnended, newUnended bool
}

type line struct {
	sign byte // ' ', '-' or '+'
	text string
}

// add takes a line of a hunk's body. An empty one is context whose space was trimmed away.
func (h *Hunk) add(text string) {
	switch {
	case text == "":
		h.lines = append(h.lines, line{' ', ""})
	case text[0] != '\\':
		h.lines = append(h.lines, line{text[0], text[1:]})
	case len(h.lines) > 0: // "\ No newline at end of file"
		last := h.lines[len(h.lines)-1].sign
		h.oldUnended = h.oldUnended || last != '+'
		h.newUnended = h.newUnended || last != '-'
	}
}

func isBodyLine(text string) bool { return text == "" || strings.IndexByte(" -+\\", text[0]) >= 0 }

// A parser moves through the lines of a patch.
type parser struct {
	lines []string
	at    int
	files []File
}

// Parse reads a patch in either form. Text around it, such as a fence or a commit's message, is passed over.
func Parse(patch string) ([]File, error) {
	p := &parser{lines: strings.Split(strings.TrimPrefix(patch, "\ufeff"), "\n")}
	first := slices.IndexFunc(p.lines, func(text string) bool {
		return hasPrefix(text, "diff --git ", "--- ", beginPatch, addFile, updateFile, deleteFile)
	})
	if first < 0 {
		return nil, errors.New(`it names no file; start each file with "--- a/PATH" and "+++ b/PATH", and each hunk with "@@"`)
	}
	if strings.HasSuffix(p.lines[first], "\r") {
		// The patch itself was saved with \r\n. Otherwise a \r belongs to the file's line.
		for i, text := range p.lines {
			p.lines[i] = strings.TrimSuffix(text, "\r")
		}
	}
	p.at = first
	parse := p.unified
	if strings.HasPrefix(p.lines[first], "***") {
		parse = p.envelope
	}
	if err := parse(); err != nil {
		return nil, fmt.Errorf("line %d, %q: %w", p.at+1, clip.Abbreviate(p.peek(0), 60), err)
	}
	if len(p.files) == 0 {
		return nil, errors.New("it names no file")
	}
	for _, file := range p.files {
		if file.From == file.To && len(file.Hunks) == 0 && file.Executable == nil {
			return nil, fmt.Errorf("it has no hunk for %q", file.To)
		}
	}
	return p.files, nil
}

func (p *parser) more() bool { return p.at < len(p.lines) }

// peek returns a line that is ahead, or "" beyond the end.
func (p *parser) peek(ahead int) string {
	if p.at+ahead < len(p.lines) {
		return p.lines[p.at+ahead]
	}
	return ""
}

// body reads a hunk's lines without going by its counts. Empty lines at its end only set it off from what follows.
func (p *parser) body(h *Hunk, ends func() bool) {
	start := p.at
	for p.more() && isBodyLine(p.peek(0)) && !ends() {
		p.at++
	}
	end := p.at
	for end > start && p.lines[end-1] == "" {
		end--
	}
	for _, text := range p.lines[start:end] {
		h.add(text)
	}
}

var errNoSign = errors.New(`each line of a hunk must start with a space, "-" or "+"`)

func hasPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}
