package store

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/mcps/mcps/internal/store/field"
	"github.com/mcps/mcps/internal/text/bom"
)

const maxImport = 1 << 30

// An importLine is an exported entry, or an entity or relation of @modelcontextprotocol/server-memory.
type importLine struct {
	exported
	Removed bool `json:"removed"`

	Type         string   `json:"type"`
	EntityType   string   `json:"entityType"`
	Observations []string `json:"observations"`
	From         string   `json:"from"`
	To           string   `json:"to"`
	RelationType string   `json:"relationType"`
}

func parseImport(from io.Reader) (all []exported, _ error) {
	data, err := io.ReadAll(io.LimitReader(bom.NewReader(from), maxImport+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxImport {
		return nil, errors.New("nothing was imported: the limit is 1 GiB; split the file")
	}
	values := json.NewDecoder(bytes.NewReader(data))
	for {
		start := len(data) - len(bytes.TrimLeft(data[values.InputOffset():], " \t\r\n"))
		if start == len(data) {
			return all, nil
		}
		var line importLine
		err := values.Decode(&line)
		if kind, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			name := kind.Field[strings.LastIndex(kind.Field, ".")+1:] // without the embedded structs that lead to it
			err = fmt.Errorf("%s cannot be a JSON %s", cmp.Or(name, "an entry"), kind.Value)
		} else if err == nil && !utf8.Valid(data[start:values.InputOffset()]) {
			err = errors.New("the text is not UTF-8")
		}
		if err == nil {
			err = line.normalize()
		}
		if err != nil {
			return nil, fmt.Errorf("nothing was imported: line %d: %w", 1+bytes.Count(data[:start], []byte("\n")), err)
		}
		all = append(all, line.exported)
	}
}

// normalize makes an entry of the line, and checks it.
func (l *importLine) normalize() error {
	switch {
	case l.Type == "entity":
		l.Content = cmp.Or(strings.Join(l.Observations, "\n"), l.EntityType)
		l.Tags = []string{l.EntityType}
	case l.Type == "relation" && l.From != "" && l.To != "":
		l.Name = l.From + " " + l.RelationType + " " + l.To
		l.Content = l.Name
		l.Tags = []string{"relation"}
	case l.Removed:
		return errors.New("this is a store's journal; give import its path, or use the export command on that store")
	}
	// An export may have blank entries, which older releases took.
	if l.Content == "" && (l.ID == "" || l.CreatedAt == "") {
		return errors.New(`each line must be an object with "name" and "content"`)
	}
	if err := cmp.Or(normalizeTime(&l.CreatedAt), normalizeTime(&l.UpdatedAt)); err != nil {
		return err
	}
	l.Tags = tidy(l.Tags)
	l.Supersedes = tidy(l.Supersedes)
	if err := field.Optional("id", l.ID, field.MaxName); err != nil || l.Namespace == nil {
		return err
	}
	return field.Optional("namespace", *l.Namespace, field.MaxName)
}

func normalizeTime(text *string) error {
	if *text == "" {
		return nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700"} {
		if at, err := time.Parse(layout, strings.Replace(*text, " ", "T", 1)); err == nil {
			*text = at.Format(time.RFC3339Nano)
			return nil
		}
	}
	return fmt.Errorf("the time %.40q must have a date, a time and a zone, as in 2025-01-31T09:30:00Z", *text)
}
