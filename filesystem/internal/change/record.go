package change

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/mcps/mcps/internal/system/roots"
)

const (
	// MaxKept is the most bytes of old content that are kept for one change.
	MaxKept      = 64 << 20
	maxKeptFiles = 10_000
)

// A record is what it takes to undo one change.
type record struct {
	Action string // the tool's name
	// Project is the folder where the server's relative paths started.
	Project string
	// Session is that of the server which made the change.
	Session string
	// IsUndo means that the change took back another, of the same Action. Only a redo takes it back in turn.
	IsUndo bool
	// TooLarge means that the old content was not kept, for whatever reason.
	TooLarge bool
	Steps    []*step
	Move     *move    // or nil
	Folders  []string // that the change made

	kept int64  // bytes
	why  string // it is TooLarge
}

func (r *record) cannotKeep(why string) {
	r.TooLarge = true
	r.why = cmp.Or(r.why, why)
}

// A step is the change of one path. Those of a tree come with each folder before its content.
type step struct {
	Path          string
	Before, After state
	// Appends means that After describes only what was added, and that no content is kept.
	Appends bool
	// Cuts is the reverse: Before describes only the end that was cut off, which is kept.
	Cuts           bool
	SetsAttributes bool

	content string // from before
}

// A move takes what is described by State from one path to another. A file that it replaced is the record's only step.
type move struct {
	From, To string
	State    state
}

// keep adds a step with the present state and content of a place.
func (r *record) keep(place roots.Place) (*step, error) {
	before, content, err := look(place, MaxKept-r.kept)
	isSpecial := before.Mode.Type()&^(fs.ModeDir|fs.ModeSymlink) != 0
	switch {
	case err != nil:
		r.cannotKeep(place.Path + " cannot be read")
	case isSpecial:
		r.cannotKeep(place.Path + " is a " + roots.Kind(before.Mode))
	case before.Size > int64(len(content)):
		r.cannotKeep(fmt.Sprintf("with %s it is over the %d MiB that undo keeps", place.Path, MaxKept>>20))
	case len(r.Steps) == maxKeptFiles:
		r.cannotKeep(fmt.Sprintf("it has over the %d files that undo keeps", maxKeptFiles))
	}
	s := &step{Path: place.Path, Before: before, content: content}
	r.Steps = append(r.Steps, s)
	r.kept += int64(len(content))
	return s, err
}

// keepTree adds a step for each thing that a deletion removes. What cannot be read cannot be kept.
func (r *record) keepTree(ctx context.Context, place roots.Place, recursive bool) error {
	s, err := r.keep(place)
	var names []string
	if err == nil && s.Before.Mode.IsDir() {
		names, err = namesIn(place, maxKeptFiles)
	}
	if len(names) > 0 && !recursive {
		return ErrNotEmpty
	}
	if err != nil {
		r.cannotKeep(place.Path + " cannot be read")
	}
	for _, name := range names {
		if r.TooLarge {
			break
		}
		if err := r.keepTree(ctx, place.Child(name), true); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// namesIn lists up to limit names in a folder, or all of them, given 0.
func namesIn(place roots.Place, limit int) ([]string, error) {
	folder, err := place.OpenFile(os.O_RDONLY, 0)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	names, err := folder.Readdirnames(limit)
	if errors.Is(err, io.EOF) {
		return nil, nil
	}
	return names, err
}

// paths returns those that the change touched, without what lies inside a deleted folder.
func (r *record) paths() (paths []string) {
	if r.Move != nil {
		return []string{r.Move.From, r.Move.To}
	}
	for _, s := range r.Steps {
		paths = append(paths, s.Path)
		if s.Before.Mode.IsDir() || s.After.Mode.IsDir() {
			break
		}
	}
	return paths
}

// touches reports whether the change was to a path, to something in it, or to a folder that held it.
func (r *record) touches(path string) bool {
	if r.Move != nil || r.TooLarge {
		return slices.ContainsFunc(r.paths(), func(own string) bool { return roots.Within(path, own) || roots.Within(own, path) })
	}
	return slices.ContainsFunc(r.Steps, func(s *step) bool { return roots.Within(path, s.Path) })
}

// A progress says where a path stands with regard to a step.
type progress int

const (
	changedSince progress = iota
	done
	notDone // because the change was interrupted, or has been undone by other means
)

func (s *step) progress(place roots.Place) (progress, error) {
	if s.Appends {
		return s.progressOfAppend(place)
	}
	if s.Cuts {
		ofAppend, err := s.reversed().progressOfAppend(place)
		return map[progress]progress{done: notDone, notDone: done}[ofAppend], err
	}
	now, _, err := look(place, MaxKept)
	modeIsOld := !s.SetsAttributes || now.Mode == s.Before.Mode
	switch {
	case err != nil:
		return changedSince, err
	case now.holdsSame(s.Before) && modeIsOld:
		return notDone, nil
	case now.holdsSame(s.After):
		return done, nil
	}
	return changedSince, nil
}

func (s *step) progressOfAppend(place roots.Place) (progress, error) {
	now, _, err := look(place, -1)
	switch {
	case err != nil || !now.Exists || !now.Mode.IsRegular():
		return changedSince, err
	case now.Size == s.Before.Size:
		return notDone, nil
	case now.Size != s.Before.Size+s.After.Size:
		return changedSince, nil
	}
	end, err := readFrom(place, s.Before.Size, s.After.Size)
	now.setContent(end)
	if err != nil || !now.holdsSame(s.After) {
		return changedSince, err
	}
	return done, nil
}

// restore takes back a step that was done.
func (s *step) restore(place roots.Place) error {
	if s.Appends {
		file, _, err := place.OpenRegular(os.O_WRONLY)
		if err != nil {
			return err
		}
		return errors.Join(file.Truncate(s.Before.Size), file.Sync(), file.Close())
	}
	if s.Cuts {
		file, _, err := place.OpenRegular(os.O_WRONLY | os.O_APPEND)
		if err != nil {
			return err
		}
		_, err = file.WriteString(s.content)
		return errors.Join(err, file.Sync(), file.Close())
	}
	wasDeleted := !s.After.Exists
	err := put(place, s.Before, s.content, wasDeleted || s.SetsAttributes, holds(place, s.After))
	if s.After.Mode.IsDir() && errors.Is(err, fs.ErrExist) {
		return nil // a folder that has been given other files stays
	}
	// A file that was only changed gets the present time, so that build tools notice.
	if err == nil && wasDeleted && s.Before.Mode.IsRegular() {
		_ = place.FS.Chtimes(place.Name, time.Time{}, s.Before.Modified) // the content is what matters
	}
	return err
}

// reversed returns the step that takes s back, without its content.
func (s *step) reversed() *step {
	return &step{Path: s.Path, Before: s.After, After: s.Before, Appends: s.Cuts, Cuts: s.Appends, SetsAttributes: s.SetsAttributes}
}

// keepReversed adds the step that takes s back, with the content that this removes.
func (r *record) keepReversed(s *step, place roots.Place) (err error) {
	back := s.reversed()
	switch {
	case s.Appends:
		back.content, err = readFrom(place, s.Before.Size, s.After.Size)
	case !s.Cuts:
		back.Before, back.content, err = look(place, MaxKept)
	}
	r.Steps = append(r.Steps, back)
	r.Folders = append(r.Folders, missingFolders(place)...)
	return err
}
