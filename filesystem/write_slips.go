package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"

	"github.com/mcps/mcps/filesystem/internal/text"
	"github.com/mcps/mcps/internal/text/note"
)

// sentContent is a text, or the JSON of the list or object that a model sent in its place.
type sentContent struct {
	text   string
	isJSON bool
}

// MarshalText makes the argument a string in the schema.
func (c sentContent) MarshalText() ([]byte, error) { return []byte(c.text), nil }

func (c *sentContent) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte(`"`)) {
		return json.Unmarshal(data, &c.text)
	}
	*c = sentContent{text: string(data), isJSON: true}
	return nil
}

// meant returns the content that was meant for a file. It mends a slip where that loses nothing, and otherwise names it.
func (args writeArgs) meant(before *text.Document, plainText bool, said *note.List) (string, error) {
	content := args.Content.text
	switch {
	case args.Content.isJSON:
		return args.asJSON(before)
	case args.Raw:
		return content, nil
	}
	find := text.FindNumbering
	unpadded := plainText && !find(content).Mostly()
	if unpadded {
		find = text.FindUnpadded
	}
	if n := find(content); n.Mostly() && !find(before.Shown()).Mostly() {
		// Numbers without padding may be data, unless they replace a text that has none.
		if n.Bare == "" || n.First != 1 || unpadded && (before.Shown() == "" || args.Append) {
			return "", errors.New(`"content" has read's line numbers, and may be only a part of the file; ` +
				`send it without them, or use edit, or set "raw" to store them`)
		}
		said.Add(`read's line numbers were taken out of "content"; "raw" stores them.`)
		content = n.Bare
		if strings.HasSuffix(before.Shown(), "\n") && !strings.HasSuffix(content, "\n") {
			content += "\n" // read does not show the last line's end
		}
	}
	if isNotebook(args.Path) && strings.HasPrefix(content, "[Cell ") {
		return "", errors.New("a notebook is stored as JSON, not as read shows it; use edit to change its cells")
	}
	// One line of code or JSON may well hold a \n, so this can only be pointed out.
	if text.LooksEscaped(content) && !json.Valid([]byte(content)) {
		said.Add(`"content" has \n written out and no line breaks, and was stored so; if it was escaped twice, write it again.`)
	}
	return content, nil
}

// isLikelyAnAddition reports whether one short line takes the place of several, as when a model forgets append.
func isLikelyAnAddition(before, content string) bool {
	line := strings.TrimSpace(content)
	return line != "" && !strings.Contains(line, "\n") && strings.Contains(strings.TrimSpace(before), "\n") && len(line) < len(before)/2
}

func (args writeArgs) asJSON(before *text.Document) (string, error) {
	content := []byte(args.Content.text)
	switch kind := extension(args.Path); {
	case kind == ".jsonl" || kind == ".ndjson":
		if content[0] == '{' {
			return args.Content.text + "\n", nil
		}
	case strings.Contains(kind, "json") || isNotebook(args.Path) || json.Valid([]byte(before.Shown())):
		var indented bytes.Buffer
		err := json.Indent(&indented, content, "", indentOf(before.Shown()))
		return indented.String() + "\n", err
	}
	return "", errors.New(`"content" must be a string; a list or an object is taken only for a JSON file`)
}

// indentOf returns the indentation of a JSON file's second line, or two spaces.
func indentOf(content string) string {
	_, second, _ := strings.Cut(content, "\n")
	if indent := second[:len(second)-len(strings.TrimLeft(second, " \t"))]; indent != "" && len(indent) <= 8 {
		return indent
	}
	return "  "
}
