package patch

import (
	"errors"
	"strconv"
	"strings"
)

// signature ends the diff in a mail that git writes.
const signature = "-- "

func (p *parser) unified() error {
	strayLine := -1 // the first line after a hunk that belongs to none
	for p.more() {
		text := p.peek(0)
		switch {
		case p.atFileHeader():
			if err := p.unifiedFile(); err != nil {
				return err
			}
			strayLine = -1
			continue
		case hasPrefix(text, "Binary files ", "Only in "):
			return errors.New("the patch does not hold that file's content")
		case text == signature, text == "---": // the end of a mail, and of the next one's message
		case hasPrefix(text, "+", "-", "@@"):
			// Passing over these would apply only a part of the patch.
			if strayLine >= 0 {
				p.at = strayLine
			}
			return errNoSign
		case strayLine < 0 && text != "":
			strayLine = p.at
		}
		p.at++
	}
	return nil
}

func (p *parser) atFileHeader() bool {
	return strings.HasPrefix(p.peek(0), "diff --git ") || p.atNames()
}

func (p *parser) atNames() bool {
	return strings.HasPrefix(p.peek(0), "--- ") && strings.HasPrefix(p.peek(1), "+++ ")
}

func (p *parser) unifiedFile() error {
	var file File
	if names, isGit := strings.CutPrefix(p.peek(0), "diff --git "); isGit {
		// Unless later lines give them, both names are the same, and so equally long.
		half := len(names) / 2
		file.From, file.To = withoutPrefixes(parseName(names[:half]), parseName(names[half:]))
		if err := p.gitHeader(&file); err != nil {
			return err
		}
	}
	if p.atNames() {
		from, to := withoutPrefixes(parseName(p.peek(0)[len("--- "):]), parseName(p.peek(1)[len("+++ "):]))
		renamed := file.From != file.To && file.From != "" && file.To != ""
		if !renamed {
			file.From, file.To = from, to
		}
		// Without git's header, two names are an original and its changed copy, as in "diff -u a.orig a".
		file.Compared = !renamed && from != to && from != "" && to != ""
		p.at += 2
	}
	if file.From == "" && file.To == "" {
		return errors.New("the file has no name")
	}
	for p.skipEmpty(); strings.HasPrefix(p.peek(0), "@@"); p.skipEmpty() {
		numbers := parseHunkHeader(p.peek(0))
		h := p.unifiedHunk()
		if len(h.lines) == 0 {
			return errNoSign
		}
		file.Short = !p.more() && h.endsEarly(numbers)
		if file.Short && p.lines[len(p.lines)-1] != "" {
			p.at--
			return errCutOff
		}
		file.Hunks = append(file.Hunks, h)
	}
	p.files = append(p.files, file)
	return nil
}

var errCutOff = errors.New("the patch stops in this line, before the end of its hunk, so it seems to be cut off; " +
	"send all of it, with a line break at its end")

// endsEarly reports whether a hunk stops at a changed line while its header counts more.
func (h Hunk) endsEarly(n hunkNumbers) bool {
	for _, l := range h.lines {
		if l.sign != '+' {
			n.oldCount--
		}
		if l.sign != '-' {
			n.newCount--
		}
	}
	return n.given && (n.oldCount > 0 || n.newCount > 0) && h.lines[len(h.lines)-1].sign != ' ' && !h.oldUnended && !h.newUnended
}

func (p *parser) skipEmpty() {
	for p.more() && p.peek(0) == "" {
		p.at++
	}
}

// gitHeader reads the lines that git puts between "diff --git" and the names.
func (p *parser) gitHeader(file *File) error {
	for p.at++; p.more(); p.at++ {
		text := p.peek(0)
		words := strings.SplitN(text, " ", 3)
		switch {
		case hasPrefix(text, "rename from ", "copy from "):
			file.From = parseName(words[2])
			file.Copy = words[0] == "copy"
		case hasPrefix(text, "rename to ", "copy to "):
			file.To = parseName(words[2])
		case hasPrefix(text, "GIT binary patch", "Binary files "):
			return errors.New("a binary file cannot be patched")
		case !hasPrefix(text, "new file mode ", "deleted file mode ", "new mode ", "old mode ", "index ", "similarity ", "dissimilarity "):
			return nil
		case strings.HasSuffix(text, " 120000"), strings.HasSuffix(text, " 160000"):
			return errors.New("a link or a submodule cannot be patched")
		case hasPrefix(text, "index e69de29", "index 473a0f4"): // the hashes of no content, in SHA-1 and SHA-256
			file.WasEmpty = file.To == ""
		case words[0] == "deleted":
			file.To = ""
		case words[0] == "new":
			file.Executable = new(strings.HasSuffix(text, "755"))
			if words[1] == "file" {
				file.From = ""
			}
		}
	}
	return nil
}

// parseName takes a name without its quotes or the time that may follow it. No file is "".
func parseName(text string) string {
	name, _, _ := strings.Cut(text, "\t")
	name = strings.TrimSpace(name)
	if unquoted, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		name = unquoted
	}
	if name == "/dev/null" {
		return ""
	}
	return name
}

// withoutPrefixes drops git's a/ and b/, or the other letters that it can be set to use.
func withoutPrefixes(from, to string) (string, string) {
	oldMarked := hasPrefix(from, "a/", "i/", "c/")
	newMarked := hasPrefix(to, "b/", "w/", "i/")
	switch {
	case oldMarked && newMarked && from != to:
		return from[2:], to[2:]
	case from == "" && newMarked:
		return "", to[2:]
	case to == "" && oldMarked:
		return from[2:], ""
	}
	return from, to
}

type hunkNumbers struct {
	given                     bool
	start, oldCount, newCount int
}

// parseHunkHeader reads "@@ -12,3 +12,4 @@", in which a count of 1 may be left out.
func parseHunkHeader(text string) hunkNumbers {
	fields := strings.Fields(text)
	if len(fields) < 3 || !strings.HasPrefix(fields[1], "-") || !strings.HasPrefix(fields[2], "+") {
		return hunkNumbers{}
	}
	side := func(field string) (start, count int, ok bool) {
		first, length, _ := strings.Cut(field[1:], ",")
		start, err := strconv.Atoi(first)
		if length == "" {
			return start, 1, err == nil
		}
		count, _ = strconv.Atoi(length)
		return start, count, err == nil
	}
	var n hunkNumbers
	n.start, n.oldCount, n.given = side(fields[1])
	_, n.newCount, _ = side(fields[2])
	return n
}

func (p *parser) unifiedHunk() Hunk {
	numbers := parseHunkHeader(p.peek(0))
	h := Hunk{start: numbers.start, numbered: numbers.given}
	p.at++
	// Only the counts can tell a removed line that starts with "-- " from a header, so they are used if they are right.
	if length, right := p.countedLength(numbers); right {
		for range length {
			h.add(p.peek(0))
			p.at++
		}
		return h
	}
	p.body(&h, p.atNames)
	return h
}

// countedLength returns how many lines a hunk has by its counts, and whether it does end there.
func (p *parser) countedLength(n hunkNumbers) (length int, right bool) {
	ahead := *p
	for n.oldCount > 0 || n.newCount > 0 || strings.HasPrefix(ahead.peek(0), `\`) {
		text := ahead.peek(0)
		startsFile := ahead.atNames() && strings.HasPrefix(ahead.peek(2), "@@") && (n.oldCount > 1 || n.newCount > 1)
		if !isBodyLine(text) || startsFile || text == "" && ahead.at >= len(ahead.lines)-1 {
			return 0, false
		}
		if !hasPrefix(text, "+", `\`) {
			n.oldCount--
		}
		if !hasPrefix(text, "-", `\`) {
			n.newCount--
		}
		ahead.at++
	}
	length = ahead.at - p.at
	ahead.skipEmpty()
	endsMail := ahead.peek(0) == signature && ahead.peek(1) != "" && !isBodyLine(ahead.peek(1)) && !hasPrefix(ahead.peek(1), "@@", "diff ")
	ends := !ahead.more() || !isBodyLine(ahead.peek(0)) || ahead.atNames() || endsMail
	return length, n.given && n.oldCount == 0 && n.newCount == 0 && ends
}
