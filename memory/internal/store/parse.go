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

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mcps/mcps/internal/store/field"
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
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(from, unicode.BOMOverride(transform.Nop)), maxImport+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxImport {
		return nil, errors.New("nothing was imported: the limit is 1 GiB; split the file")
	}
	for values := json.NewDecoder(bytes.NewReader(data)); ; {
		start := len(data) - len(bytes.TrimLeft(data[values.InputOffset():], " \t\r\n"))
		if start == len(data) {
			return all, nil
		}
		var line importLine
		err := values.Decode(&line)
		if kind, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			err = fmt.Errorf("%s cannot be a JSON %s", cmp.Or(kind.Field[strings.LastIndex(kind.Field, ".")+1:], "an entry"), kind.Value)
		} else if err == nil && !utf8.Valid(data[start:values.InputOffset()]) {
			err = errors.New("the text is not UTF-8")
		}
		if err = cmp.Or(err, line.settle()); err != nil {
			return nil, fmt.Errorf("nothing was imported: line %d: %w", 1+bytes.Count(data[:start], []byte("\n")), err)
		}
		all = append(all, line.exported)
	}
}

// settle makes an entry of the line, and checks it.
func (l *importLine) settle() error {
	switch {
	case l.Type == "entity":
		l.Content, l.Tags = cmp.Or(strings.Join(l.Observations, "\n"), l.EntityType), []string{l.EntityType}
	case l.Type == "relation" && l.From != "" && l.To != "":
		l.Name = l.From + " " + l.RelationType + " " + l.To
		l.Content, l.Tags = l.Name, []string{"relation"}
	case l.Removed:
		return errors.New("this is a store's journal; use the export command on that store")
	}
	// An export may have blank entries, which older releases took.
	if l.Content == "" && (l.ID == "" || l.CreatedAt == "") {
		return errors.New(`each line must be an object with "name" and "content"`)
	}
	if err := cmp.Or(settleTime(&l.CreatedAt), settleTime(&l.UpdatedAt)); err != nil {
		return err
	}
	l.Tags = tidy(l.Tags)
	return cmp.Or(field.Optional("id", l.ID, field.MaxName), field.Optional("namespace", *cmp.Or(l.Namespace, new("")), field.MaxName))
}

func settleTime(text *string) error {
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
