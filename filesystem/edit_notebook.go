package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/mcps/mcps/filesystem/internal/text"
	"github.com/mcps/mcps/internal/document/notebook"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/internal/text/note"
)

// editNotebook makes an edit in the sources of the cells, as read shows them. An edit
// whose text is in no cell is made in the JSON, which is how cells are added and removed.
func editNotebook(ctx context.Context, file *text.Document, e edit, said *note.List) (count int, err error) {
	book, err := notebook.Parse(file.Shown())
	if err != nil {
		return editText(file, e, said) // it is being mended
	}
	var sources, holders []string
	for _, cell := range book.Cells {
		sources = append(sources, cell.Source)
	}
	all := text.New(strings.Join(sources, "\n"))
	old, replacement, note := all.Mend(e.Old, e.New)
	for i := range book.Cells {
		source := text.New(book.Cells[i].Source)
		if source.Count(old) == 0 {
			continue
		}
		n, err := source.Edit(old, replacement, e.All)
		if err := errors.Join(err, ctx.Err()); err != nil {
			return 0, fmt.Errorf("in cell %d, %w", i+1, err)
		}
		book.Cells[i].Source = source.Stored()
		holders = append(holders, fmt.Sprint(i+1))
		count += n
	}
	switch {
	case len(holders) > 1 && !e.All:
		return 0, fmt.Errorf(`"old" occurs in cells %s; add neighbouring text to pick one, or set "all"`,
			clip.Abbreviate(strings.Join(holders, ", "), 60))
	case count > 0:
		said.Add(note)
		return count, file.Rewrite(book.Content())
	case e.Old != "" && file.Count(e.Old) == 0:
		return 0, errors.New(`"old" is not within the source of one cell` + text.Closest(book.Text(), old, `"old"`))
	}
	before := *file
	count, err = file.Edit(e.Old, e.New, e.All)
	if err != nil {
		return 0, err
	}
	said.Add(`"old" is in the source of no cell, so the notebook's JSON was edited.`)
	return count, keepsNotebookWhole(&before, file)
}

func keepsNotebookWhole(before, after *text.Document) error {
	_, fault := notebook.Parse(after.Shown())
	if _, err := notebook.Parse(before.Shown()); err == nil && fault != nil {
		return fmt.Errorf("that would break the notebook (%w); edit changes the text of its cells safely", fault)
	}
	return nil
}
