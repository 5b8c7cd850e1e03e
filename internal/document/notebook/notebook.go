// Package notebook shows a Jupyter notebook as text, and changes the source of its
// cells while every other byte of its JSON stays as it is.
package notebook

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// ErrNotOne is for text that does not set out to be a notebook of version 4.
var ErrNotOne = errors.New("it is not a Jupyter notebook")

// A Notebook is a parsed file.
type Notebook struct {
	// Cells may have their Source changed.
	Cells []Cell

	content string
}

// A Cell is a piece of code or prose.
type Cell struct {
	Source string

	kind    string
	outputs []output
	// The source as it was read, and where its JSON is in the file.
	saved      string
	start, end int
}

// Parse reads a notebook's JSON.
func Parse(content string) (*Notebook, error) {
	start := len(content) - len(strings.TrimPrefix(content, "\ufeff"))
	var top struct {
		Version int `json:"nbformat"`
	}
	if err := json.Unmarshal([]byte(content[start:]), &top); err != nil {
		syntax, ok := errors.AsType[*json.SyntaxError](err)
		if !ok || !strings.Contains(content, `"cell_type"`) {
			return nil, ErrNotOne
		}
		return nil, fmt.Errorf("line %d of its JSON: %w", 1+strings.Count(content[:start+int(syntax.Offset)], "\n"), err)
	}
	if top.Version < 4 {
		return nil, ErrNotOne
	}
	n := &Notebook{content: content}
	err := n.members(start, func(key string, start, _ int) error {
		if key != "cells" {
			return nil
		}
		return n.members(start, func(_ string, start, _ int) error { return n.addCell(start) })
	})
	return n, err
}

// members calls visit with the place of each value in the object or list that starts at an offset.
func (n *Notebook) members(offset int, visit func(key string, start, end int) error) error {
	decoder := json.NewDecoder(strings.NewReader(n.content[offset:]))
	opening, _ := decoder.Token() // the whole is known to be valid JSON
	if _, isContainer := opening.(json.Delim); !isContainer {
		return errors.New("its cells are not a list of objects")
	}
	for decoder.More() {
		var key string
		if opening == json.Delim('{') {
			token, _ := decoder.Token()
			key, _ = token.(string)
		}
		var value json.RawMessage
		if err := decoder.Decode(&value); err != nil {
			return err
		}
		end := offset + int(decoder.InputOffset())
		if err := visit(key, end-len(value), end); err != nil {
			return err
		}
	}
	return nil
}

func (n *Notebook) addCell(offset int) error {
	var cell Cell
	err := n.members(offset, func(key string, start, end int) error {
		value := n.content[start:end]
		switch key {
		case "cell_type":
			return json.Unmarshal([]byte(value), &cell.kind)
		case "outputs":
			return json.Unmarshal([]byte(value), &cell.outputs)
		case "source":
			cell.start, cell.end = start, end
			return json.Unmarshal([]byte(value), (*lines)(&cell.saved))
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("cell %d: %w", len(n.Cells)+1, err)
	}
	cell.Source = cell.saved
	n.Cells = append(n.Cells, cell)
	return nil
}

// lines is a text that is stored as one string, or as a list of its lines.
type lines string

func (l *lines) UnmarshalJSON(data []byte) error {
	if !bytes.HasPrefix(data, []byte("[")) {
		return json.Unmarshal(data, (*string)(l))
	}
	var list []string
	err := json.Unmarshal(data, &list)
	*l = lines(strings.Join(list, ""))
	return err
}

// Content returns the file with the cells' sources as they are now.
func (n *Notebook) Content() string {
	var content strings.Builder
	copied := 0
	for _, cell := range n.Cells {
		if cell.Source != cell.saved && cell.end > 0 {
			content.WriteString(n.content[copied:cell.start])
			content.WriteString(encodeLike(n.content[cell.start:cell.end], cell.Source))
			copied = cell.end
		}
	}
	return content.String() + n.content[copied:]
}

// encodeLike writes a source in the form of the JSON that it replaces: a string, or a list with the same spacing.
func encodeLike(old, source string) string {
	if !strings.HasPrefix(old, "[") {
		return quote(source)
	}
	if source == "" {
		return "[]"
	}
	const space = " \t\r\n"
	inside := old[1 : len(old)-1]
	lead := inside[:len(inside)-len(strings.TrimLeft(inside, space))]
	trail := inside[len(strings.TrimRight(inside, space)):]
	quoted := slices.Collect(strings.Lines(source))
	for i, line := range quoted {
		quoted[i] = quote(line)
	}
	return "[" + lead + strings.Join(quoted, ","+lead) + trail + "]"
}

func quote(text string) string {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return strings.TrimSuffix(quoted.String(), "\n")
}
