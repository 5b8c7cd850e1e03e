package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mcps/mcps/filesystem/internal/text"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/internal/text/note"
)

type editArgs struct {
	Path   string  `json:"path" alias:"file_path,filePath,target_file" help:"The file"`
	Old    string  `json:"old,omitempty" alias:"old_string,oldString,oldText,old_str" help:"Exact text to replace, without line numbers"`
	New    *string `json:"new,omitempty" alias:"new_string,newString,newText,new_str" help:"Text to put in its place"`
	All    bool    `json:"all,omitempty" alias:"replace_all,replaceAll,allow_multiple" help:"Replace every occurrence"`
	Edits  []edit  `json:"edits,omitempty" max:"1000" help:"Instead of old and new: several edits in order, all or none"`
	DryRun bool    `json:"dry_run,omitempty" alias:"dryRun" help:"Only show the diff"`
	permanence
}

type edit struct {
	Old string `json:"old" alias:"old_string,oldString,oldText,old_str" is:"literal" help:"Exact text"`
	New string `json:"new" alias:"new_string,newString,newText,new_str" is:"literal" help:"Its replacement"`
	All bool   `json:"all,omitempty" alias:"replace_all,replaceAll,allow_multiple" help:"Every occurrence"`
}

type editResult struct {
	Replacements int    `json:"replacements"`
	Diff         string `json:"diff,omitempty"`
	Truncated    bool   `json:"truncated,omitempty"`
	Note         string `json:"note,omitempty"`
	tool.Status
}

func (f *files) editTool() tool.Tool {
	spec := tool.Spec{Name: "edit", Description: "Replace text in a file; read it first. old must occur once unless all is set."}
	return tool.New(spec, f.edit)
}

func (f *files) edit(ctx context.Context, args editArgs) (editResult, error) {
	edits, err := args.list()
	if err != nil {
		return editResult{}, err
	}
	var said note.List
	args.Path = f.mend(args.Path, &said)
	place, err := f.writable(args.Path)
	if err != nil {
		return editResult{}, err
	}
	unlock, err := f.changer.Lock(ctx, place)
	if err != nil {
		return editResult{}, err
	}
	defer unlock()
	before, err := load(place)
	if err != nil {
		return editResult{}, f.explain("edit", args.Path, err)
	}
	revised := []revision{{place, before, new(*before)}}
	var result editResult
	result.Replacements, err = apply(ctx, revised[0], edits, &said)
	if err != nil {
		return editResult{}, fmt.Errorf("%s is unchanged: %w", args.Path, err)
	}
	if err := f.save(ctx, f.changer.Permanent(args.Permanent), "edit", revised, args.DryRun, &said); err != nil {
		return editResult{}, f.explain("save", args.Path, err)
	}
	if !revised[0].after.IsUTF8() {
		said.Add("The file's bytes that are not UTF-8 were kept; new text is stored as UTF-8.")
	}
	room := f.room - clip.Size(said.String())
	if !args.DryRun {
		room = min(room, diffRoom)
	}
	result.Diff, result.Truncated = f.diff(revised, room, &said)
	result.Note = said.String()
	return result, nil
}

// list returns the edits that were asked for, less the empty ones that a grammar makes a model fill in.
func (args editArgs) list() ([]edit, error) {
	edits := slices.DeleteFunc(args.Edits, func(e edit) bool { return e.Old == "" && e.New == "" })
	if len(edits) > 0 && args.Old == "" && (args.New == nil || *args.New == "") {
		for i := range edits {
			edits[i].All = edits[i].All || args.All
		}
		return edits, nil
	}
	if args.New == nil {
		return nil, errors.New(`give "old" and "new" (which may be empty, to delete), or "edits"`)
	}
	single := edit{Old: args.Old, New: *args.New, All: args.All}
	switch {
	case len(edits) == 0:
		return []edit{single}, nil
	case slices.Contains(edits, single):
		return edits, nil
	}
	return nil, errors.New(`give either "old" and "new" or "edits", not both`)
}

func editText(document *text.Document, e edit, said *note.List) (int, error) {
	old, replacement, note := document.Mend(e.Old, e.New)
	said.Add(note)
	if e.All && document.Count(old) > 1 {
		if example := document.WordAround(old); example != "" {
			said.Addf(`Occurrences inside longer words count too, as in %q; replace with "word" leaves those alone.`, clip.Abbreviate(example, 40))
		}
	}
	return document.Edit(old, replacement, e.All)
}

func apply(ctx context.Context, r revision, edits []edit, said *note.List) (replacements int, err error) {
	for i, e := range edits {
		var count int
		if isNotebook(r.place.Path) {
			count, err = editNotebook(ctx, r.after, e, said)
		} else {
			count, err = editText(r.after, e, said)
		}
		if err != nil && len(edits) > 1 {
			return 0, fmt.Errorf("edit %d of %d: %w", i+1, len(edits), err)
		}
		if err := errors.Join(err, ctx.Err()); err != nil {
			return 0, err
		}
		replacements += count
	}
	return replacements, nil
}
