package passage

import (
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// A passage ends at the first empty line after enough bytes, and at any line after most.
	enough, most = 700, 2000
	// maxHeading is the most bytes in a line that is repeated above passages.
	maxHeading = 300
)

// A Passage is some paragraphs under one heading.
type Passage struct {
	// Headings are the lines of those that it is under, from the top level down.
	Headings []string
	// Text starts with a table's head or a code fence again, if it continues one.
	Text string
	// Offset is where it starts in the whole text, in characters.
	Offset int

	score float64
}

// Split cuts Markdown or plain text into passages.
func Split(text string) []Passage {
	var s splitter
	for line := range strings.Lines(text) {
		for len(line) > most {
			end := breakPoint(line)
			s.add(line[:end])
			line = line[end:]
		}
		s.add(line)
	}
	s.fence = ""
	s.flush()
	return s.passages
}

// breakPoint returns where to cut a line that is too long: after a space or a comma if it has one.
func breakPoint(line string) int {
	if i := strings.LastIndexAny(line[enough:most], " ,"); i >= 0 {
		return enough + i + 1
	}
	end := most
	for end > most-utf8.UTFMax && !utf8.RuneStart(line[end]) {
		end--
	}
	return end
}

type splitter struct {
	passages []Passage
	headings []string
	text     strings.Builder
	// start is the offset of the passage in text, and next that of the next line.
	start, next int
	previous    string
	fence       string // the line that opened the code block that we are in
	tableHead   string // the first two lines of the table that we are in
}

func (s *splitter) add(line string) {
	trimmed := strings.TrimSpace(line)
	level := headingLevel(line)
	if !strings.HasPrefix(trimmed, "|") {
		s.tableHead = ""
	}
	switch {
	case s.fence == "" && level > 0:
		s.flush()
		s.headings = slices.DeleteFunc(slices.Clone(s.headings), func(above string) bool { return headingLevel(above) >= level })
		s.headings = append(s.headings, trimmed)
		s.next += utf8.RuneCountInString(line)
		return
	case s.fence == "" && trimmed == "" && s.text.Len() >= enough && !strings.HasSuffix(s.previous, ":"):
		s.flush()
	case s.text.Len()+len(line) > most:
		s.flush()
		s.text.WriteString(s.fence + s.tableHead)
	}
	s.text.WriteString(line)
	s.next += utf8.RuneCountInString(line)
	s.follow(trimmed)
}

// follow notes where code blocks and tables start and end.
func (s *splitter) follow(line string) {
	switch {
	case s.fence != "":
		if strings.Trim(line, "`") == "" && len(line) >= strings.Count(s.fence, "`") {
			s.fence = ""
		}
	case strings.HasPrefix(line, "```") && len(line) < maxHeading:
		s.fence = line + "\n"
	case strings.HasPrefix(line, "|") && strings.Trim(line, "|-: ") == "" && len(s.previous)+len(line) < enough && s.tableHead == "":
		s.tableHead = s.previous + "\n" + line + "\n"
	}
	s.previous = line
}

func (s *splitter) flush() {
	text := strings.Trim(s.text.String(), "\r\n")
	if s.fence != "" {
		text += "\n" + strings.Repeat("`", strings.Count(s.fence, "`"))
	}
	// A heading with nothing under it is left to the passages below.
	if strings.TrimSpace(text) != "" {
		s.passages = append(s.passages, Passage{Headings: s.headings, Text: text, Offset: s.start})
		s.start = s.next
	}
	s.text.Reset()
}

func headingLevel(line string) int {
	rest := strings.TrimLeft(line, "#")
	level := len(line) - len(rest)
	if level > 6 || !strings.HasPrefix(rest, " ") || len(line) > maxHeading {
		return 0
	}
	return level
}
