package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/mcps/mcps/filesystem/internal/change"
	"github.com/mcps/mcps/filesystem/internal/patch"
	"github.com/mcps/mcps/filesystem/internal/text"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/roots"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/internal/text/note"
)

type patchArgs struct {
	Patch  string `json:"patch" alias:"diff,input,patchText" help:"A unified diff, or the *** Begin Patch form"`
	DryRun bool   `json:"dry_run,omitempty" alias:"dryRun" is:"unlisted" help:"Only check that it applies"`
	permanence
}

type patchResult struct {
	Files []string `json:"files"`
	Note  string   `json:"note,omitempty"`
	tool.Status
}

func (f *files) patchTool() tool.Tool {
	return tool.New(tool.Spec{
		Name: "patch", Description: "Change, add, delete or rename several files: all or none.",
		Overlaps: []tool.Overlap{
			patchIsLike("delete", func(s patch.File) bool { return s.To == "" }),
			patchIsLike("write", func(s patch.File) bool { return s.From == "" || s.Copy || s.From == s.To && s.OnlyAdds() }),
			patchIsLike("move", func(s patch.File) bool { return s.From != "" && s.To != "" && s.From != s.To && !s.Copy && !s.Compared }),
			patchIsLike("edit", func(s patch.File) bool { return s.From != "" && s.To != "" && (len(s.Hunks) > 0 || s.From == s.To) }),
		},
	}, f.patch)
}

// patchIsLike is the overlap with another tool, of a patch that has a section which does what that tool does.
func patchIsLike(name string, does func(patch.File) bool) tool.Overlap {
	return tool.LikeWhen(name, func(args patchArgs) bool {
		sections, _ := args.sections(new(note.List)) // a patch that cannot be read does nothing
		return !args.DryRun && slices.ContainsFunc(sections, does)
	})
}

func (args patchArgs) sections(said *note.List) ([]patch.File, error) {
	if text.LooksEscaped(args.Patch) {
		args.Patch = text.Unescape(args.Patch)
		said.Add(`The patch was escaped twice, so each \n in it was taken as a line break.`)
	}
	return patch.Parse(args.Patch)
}

func (f *files) patch(ctx context.Context, args patchArgs) (patchResult, error) {
	var said note.List
	sections, err := args.sections(&said)
	if err != nil {
		return patchResult{}, unchanged(fmt.Errorf(`"patch": %w`, err))
	}
	if len(sections) > maxFiles {
		return patchResult{}, fmt.Errorf("a patch may change at most %d files", maxFiles)
	}
	p := &patcher{files: f, drafts: map[string]*draft{}}
	places, err := p.resolve(sections, &said)
	if err != nil {
		return patchResult{}, unchanged(err)
	}
	unlock, err := f.changer.Lock(ctx, places...)
	if err != nil {
		return patchResult{}, err
	}
	defer unlock()
	var done []string
	for _, section := range sections {
		if err := p.apply(ctx, section); err != nil {
			return patchResult{}, unchanged(err)
		}
		done = append(done, describeSection(section))
	}
	if err := p.save(ctx, args, &said); err != nil {
		return patchResult{}, unchanged(err)
	}
	result := patchResult{Files: tool.Fit(done, clip.Aside.Of(f.room))}
	if more := len(done) - len(result.Files); more > 0 {
		said.Addf("%d more files are not listed.", more)
	}
	result.Note = said.String()
	return result, nil
}

func describeSection(s patch.File) string {
	switch {
	case s.From == "":
		return "added " + s.To
	case s.To == "":
		return "deleted " + s.From
	case s.Copy:
		return "copied " + s.From + " to " + s.To
	case s.From != s.To:
		return "renamed " + s.From + " to " + s.To
	}
	return "changed " + s.To
}

// A patcher applies one patch in memory, so that no file is touched unless every hunk fits.
type patcher struct {
	files     *files
	drafts    map[string]*draft // by the names in the patch, of which several may lead to one
	ordered   []*draft
	revisions []revision
	size      int
	moved     int // hunks that were not at the line that they named
}

// A draft is a file as the patch has left it so far.
type draft struct {
	change.File
	loaded  bool
	existed bool
	saved   string // the content on disk
}

// resolve makes a draft for each file that the sections name.
func (p *patcher) resolve(sections []patch.File, said *note.List) (places []roots.Place, err error) {
	byPath := map[string]*draft{}
	for i := range sections {
		section := &sections[i]
		if section.Compared {
			p.chooseCompared(section, said)
		}
		if section.Short {
			said.Add("The last hunk has fewer lines than its header counts; if the patch was cut off, call undo.")
		}
		for _, name := range []string{section.From, section.To} {
			if name == "" {
				continue
			}
			resolve := p.files.removable
			if section.From == section.To {
				resolve = p.files.writable // only a change of content goes through a link
			}
			place, err := resolve(p.files.mend(name, said))
			if err != nil {
				return nil, err
			}
			if byPath[place.Path] == nil {
				byPath[place.Path] = &draft{File: change.File{Place: place}}
				p.ordered = append(p.ordered, byPath[place.Path])
				places = append(places, place)
			}
			if earlier := p.drafts[name]; earlier != nil && earlier.Place.Path != place.Path {
				return nil, fmt.Errorf("%s is a link, which a patch cannot add, delete or rename", name)
			}
			p.drafts[name] = byPath[place.Path]
		}
	}
	return places, nil
}

// chooseCompared settles which file "diff -u a a.new" or "diff -u a.orig a" is for: the one that exists, or else the plainer name.
func (p *patcher) chooseCompared(section *patch.File, said *note.List) {
	name := section.From
	if p.files.isMissing(section.From) || strings.HasPrefix(section.From, section.To) && !p.files.isMissing(section.To) {
		name = section.To
	} else {
		said.Addf(`The patch compares %s with %s, so only the first was changed; use move to rename it.`, section.From, section.To)
	}
	section.From = name
	section.To = name
}

// open returns the draft of a file, which it reads on first use.
func (p *patcher) open(name string) (*draft, error) {
	d := p.drafts[name]
	if d.loaded {
		return d, nil
	}
	content, err := readWhole(d.Place)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, p.files.explain("patch", name, err)
	}
	p.size += len(content)
	if p.size > change.MaxKept {
		return nil, fmt.Errorf("the files of one patch may have at most %d MiB together", change.MaxKept>>20)
	}
	d.loaded = true
	d.existed = err == nil
	d.saved = content
	d.IsNew = !d.existed
	if d.existed {
		d.Base = &d.saved
	}
	d.Content = content
	d.Delete = !d.existed
	return d, nil
}

func (p *patcher) apply(ctx context.Context, section patch.File) error {
	from, content, err := p.source(section)
	if err != nil {
		return err
	}
	name := cmp.Or(section.To, section.From)
	to, err := p.open(name)
	if err != nil {
		return err
	}
	if to != from && !to.Delete {
		return fmt.Errorf("%s exists already; patch it, or use write to replace it", name)
	}
	if section.WasEmpty && content != "" {
		return fmt.Errorf("the patch deletes an empty file, and %s is not empty", name)
	}
	if len(section.Hunks) > 0 {
		content, err = p.applyHunks(ctx, to.Place, content, section)
		if err != nil {
			return p.files.explain("patch", name, err)
		}
	}
	if from != nil && !section.Copy {
		from.Delete = true
	}
	if section.To == "" {
		return nil
	}
	if from != nil && from != to {
		to.Like, _ = from.Place.Stat() // a file that this patch made has none
	}
	to.Delete = false
	to.Content = content
	to.Executable = cmp.Or(section.Executable, to.Executable)
	return nil
}

// source returns the file that a section starts from, if any, and its content.
func (p *patcher) source(section patch.File) (*draft, string, error) {
	if section.From == "" {
		return nil, "", nil
	}
	from, err := p.open(section.From)
	switch {
	case err != nil:
		return nil, "", err
	case section.Copy && from.existed:
		p.size += len(from.saved)
		if p.size > change.MaxKept {
			return nil, "", errTooLarge
		}
		return from, from.saved, nil // git copies the file as it was before the patch
	case from.Delete && section.From == section.To && section.OnlyAdds():
		return from, "", nil // diff -N names a new file on both sides
	case from.Delete:
		return nil, "", p.files.explain("patch", section.From, fs.ErrNotExist)
	}
	return from, from.Content, nil
}

func (p *patcher) applyHunks(ctx context.Context, place roots.Place, content string, section patch.File) (string, error) {
	before, err := parse(place, content)
	if err != nil {
		return "", err
	}
	after := *before
	moved, err := patch.Apply(ctx, &after, section.Hunks)
	if err != nil {
		return "", err
	}
	p.moved += moved
	switch {
	case section.To == "" && after.Shown() != "":
		return "", errors.New("it has lines besides those that the patch deletes")
	case section.To != "" && section.From != "":
		p.revisions = append(p.revisions, revision{place, before, &after})
	}
	return after.Content(), nil
}

func (p *patcher) save(ctx context.Context, args patchArgs, said *note.List) error {
	var changed []change.File
	for _, d := range p.ordered {
		if d.Delete == d.existed || !d.Delete && (d.Content != d.saved || d.Executable != nil) {
			changed = append(changed, d.File)
		}
	}
	switch {
	case len(changed) == 0:
		said.Add("The patch leaves every file as it is.")
	case args.DryRun:
		said.Add("This was a dry run: nothing changed.")
	default:
		warning, err := p.files.changer.Permanent(args.Permanent).Write(ctx, "patch", changed...)
		if err != nil {
			return err
		}
		said.Add(warning)
	}
	if p.moved > 0 {
		said.Addf("Hunks placed by their context, not at the line that they named: %d.", p.moved)
	}
	p.files.checkSyntax(p.revisions, said)
	return nil
}
