package main

// This file lays results out for MCP_RESULT_FORMAT=text, where the core's tables would repeat every path.

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// shownPath quotes a path that could otherwise pass for several lines, or for one that is indented.
func shownPath(path string) string {
	if strings.ContainsFunc(path, unicode.IsControl) || strings.TrimSpace(path) != path || strings.HasPrefix(path, `"`) {
		return strconv.Quote(path)
	}
	return path
}

// PlainText returns an indented tree. On a page that starts inside a folder, the first entries keep that folder in their names.
func (r listResult) PlainText() string {
	var lines, open []string
	if r.prefix != "" && len(r.Entries) > 0 {
		lines = []string{shownPath(r.prefix)}
		open = []string{r.prefix}
	}
	for _, entry := range r.Entries {
		for len(open) > 0 && !strings.HasPrefix(entry.Path, open[len(open)-1]) {
			open = open[:len(open)-1]
		}
		name := entry.Path
		if len(open) > 0 {
			name = strings.TrimPrefix(name, open[len(open)-1])
		}
		lines = append(lines, strings.Repeat("  ", len(open))+shownPath(name)+entry.suffix())
		if entry.Type == "folder" {
			open = append(open, entry.Path+"/")
		}
	}
	return strings.Join(lines, "\n")
}

func (e listEntry) suffix() string {
	switch {
	case e.Size != nil:
		return fmt.Sprintf(" %d", *e.Size)
	case e.Type == "folder":
		return "/"
	case e.Target != "":
		return " -> " + shownPath(e.Target)
	}
	return " (" + e.Type + ")"
}

// PlainText names each file once, above its numbered lines.
func (r grepResult) PlainText() string {
	var lines []string
	for i, shown := range r.Matches {
		file := r.found[i].file
		if shown == file { // files_only
			lines = append(lines, shownPath(file))
			continue
		}
		if i == 0 {
			lines = append(lines, shownPath(file))
		} else if file != r.found[i-1].file {
			lines = append(lines, "", shownPath(file))
		}
		// Each line of a match starts with the path and a separator.
		for rest := shown; rest != ""; {
			var line string
			line, rest, _ = strings.Cut(rest[len(file)+1:], "\n")
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

// PlainText returns one path to a line.
func (r globResult) PlainText() string {
	lines := make([]string, len(r.Files))
	for i, file := range r.Files {
		lines[i] = shownPath(file)
	}
	return strings.Join(lines, "\n")
}

// PlainText says in words what was done, so that a model notices when it has overwritten a file.
func (r writeResult) PlainText() string {
	switch {
	case r.Created:
		return fmt.Sprintf("Created the file, with %d bytes.", r.Bytes)
	case r.Replaced:
		return fmt.Sprintf("Replaced all %d bytes of the file with %d new ones.", *r.OldBytes, r.Bytes)
	}
	return fmt.Sprintf("Added %d bytes to the end of the file.", r.Bytes)
}

// PlainText returns the numbered lines. Since every line of a file has a number, none can pass for a heading.
func (r readResult) PlainText() string {
	if len(r.Files) == 0 {
		content := aboveTable(r.Tables, r.Header) + unpadded(r.Content)
		if r.NextOffset > 0 || r.Content == "" {
			return strings.TrimSuffix(fmt.Sprintf("total_lines: %d\n%s", r.TotalLines, content), "\n")
		}
		return content
	}
	parts := make([]string, len(r.Files))
	for i, file := range r.Files {
		parts[i] = file.plainText()
	}
	return strings.Join(parts, "\n\n")
}

func aboveTable(tables []string, header string) string {
	var out strings.Builder
	for _, summary := range tables {
		out.WriteString("table: " + strings.ReplaceAll(summary, "\n", " ") + "\n")
	}
	for line := range strings.Lines(header) {
		out.WriteString("header: " + strings.TrimSuffix(line, "\n") + "\n")
	}
	return out.String()
}

// unpadded drops the spaces before each line's number, which cost a model up to two tokens a line.
func unpadded(numbered string) string {
	var out strings.Builder
	for line := range strings.Lines(numbered) {
		out.WriteString(strings.TrimLeft(line, " "))
	}
	return out.String()
}

func (r fileRead) plainText() string {
	lines := []string{shownPath(r.Path)}
	if r.Content != "" {
		lines = append(lines, aboveTable(r.Tables, r.Header)+unpadded(r.Content))
	}
	if r.Error != "" {
		lines = append(lines, "Error: "+r.Error)
	}
	if r.Note != "" {
		lines = append(lines, "("+r.Note+")")
	}
	if r.NextOffset > 0 {
		lines = append(lines, fmt.Sprintf("(It has %d lines; go on with offset=%d.)", r.TotalLines, r.NextOffset))
	}
	return strings.Join(lines, "\n")
}
