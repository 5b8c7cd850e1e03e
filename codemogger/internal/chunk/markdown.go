package chunk

import "strings"

// parseMarkdown makes a section of each heading, which lasts until the next.
func parseMarkdown(_ *Language, _ string, lines []string) (found []Chunk, _ Reading) {
	add := func(name string, line int) {
		if len(found) > 0 {
			found[len(found)-1].End = line - 1
		}
		found = append(found, Chunk{Kind: "section", Name: name, Line: line, End: len(lines)})
	}
	fence := ""    // what closes the open block
	paragraph := 0 // the lines of text just above
	for i, line := range lines {
		trimmed := strings.TrimSpace(line)
		title := strings.TrimLeft(line, "#")
		above := paragraph
		paragraph = 0
		switch {
		case fence != "":
			if strings.HasPrefix(trimmed, fence) && strings.Trim(trimmed, fence[:1]) == "" {
				fence = ""
			}
		case strings.HasPrefix(trimmed, "```") && !strings.Contains(strings.TrimLeft(trimmed, "`"), "`"),
			strings.HasPrefix(trimmed, "~~~"), i == 0 && trimmed == "---":
			fence = strings.TrimSuffix(trimmed, strings.TrimLeft(trimmed, trimmed[:1]))
		case title != line && strings.HasPrefix(title, " ") && strings.TrimSpace(title) != "":
			add(strings.TrimSuffix(strings.TrimSpace(title), " "+line[:len(line)-len(title)]), i+1)
		case above == 1 && len(trimmed) > 1 && (strings.Trim(trimmed, "=") == "" || strings.Trim(trimmed, "-") == ""):
			add(lines[i-1], i)
		case trimmed != "":
			paragraph = above + 1
		}
	}
	return found, Parsed
}
