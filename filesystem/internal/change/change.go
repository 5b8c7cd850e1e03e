// Package change is the one way in which files are changed: in turn, all or none,
// and after noting in a history what it takes to undo the change.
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
	"strings"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/roots"
)

// A Changer changes files. Except for Undo, the caller of a method holds the lock on its places.
// Each returns a warning, which is "" unless the change was allowed to be permanent, and is.
type Changer struct {
	*Locks
	roots     *roots.Roots
	history   history
	session   *session
	permanent bool
}

// New returns a Changer whose history is in a folder. It touches nothing.
func New(allowed *roots.Roots, folder string) *Changer {
	return &Changer{Locks: &Locks{}, roots: allowed, history: history{folder: folder}, session: newSession(folder)}
}

// Close lets a later server take back this one's changes.
func (c *Changer) Close() error { return c.session.end() }

// Permanent returns a Changer that, if allowed, also makes a change which it cannot keep for undo.
func (c *Changer) Permanent(allowed bool) *Changer {
	other := *c
	other.permanent = allowed
	return &other
}

// A File is the new content of one place.
type File struct {
	Place   roots.Place
	Content string
	Delete  bool
	// Base, unless it is nil, is the content from which the new one was made. The file must still hold that.
	Base *string
	// IsNew means that nothing may be there yet.
	IsNew bool
	// Like is a file whose mode and owner a new one takes, or nil.
	Like fs.FileInfo
	// Executable is nil to leave that as it is.
	Executable *bool
}

// perform notes a change in the history and then makes it. The note is written first, so that a crash can be undone too.
func (c *Changer) perform(ctx context.Context, r *record, change func() error) (warning string, err error) {
	if ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	name, warning, err := c.note(ctx, r)
	if err != nil {
		return "", err
	}
	if err := change(); err != nil {
		if !errors.Is(err, ErrPartial) {
			c.history.remove(name)
		}
		return "", err
	}
	return warning, nil
}

// note adds a record to the history. What cannot be kept is refused or, if it may be permanent, leaves a mark at which undo stops.
func (c *Changer) note(ctx context.Context, r *record) (name, warning string, err error) {
	caller := tool.Caller(ctx)
	r.Project = c.roots.Base()
	r.Session = c.session.id
	if !r.TooLarge {
		err = c.session.begin()
		if err == nil {
			name, err = c.history.add(caller, r)
		}
		if err == nil {
			return name, "", nil
		}
		r.cannotKeep(fmt.Sprintf("the history cannot be saved (%v)", err))
	}
	if !c.permanent {
		return "", "", fmt.Errorf(`it could not be undone, because %s; set "permanent" only if the user accepts that`, r.why)
	}
	_ = c.session.begin() // without it, the mark only stops more servers
	name, err = c.history.addMark(caller, r)
	return name, "This cannot be undone, because " + r.why + ".", err
}

func errSavedMeanwhile(path string) error {
	return fmt.Errorf("another program saved %s meanwhile, and its version was kept; read it and try again", path)
}

// holds returns a check that a place is still in a state.
func holds(place roots.Place, want state) func() error {
	return func() error {
		now, _, err := look(place, MaxKept)
		if err == nil && !now.holdsSame(want) {
			return errSavedMeanwhile(place.Path)
		}
		return err
	}
}

// A partialError is from a change that was made in part. Its record stays, for undo.
type partialError struct{ error }

// ErrPartial is wrapped by the error of a change that was made in part.
var ErrPartial = errors.New("the change was made in part")

func (e partialError) Unwrap() []error { return []error{e.error, ErrPartial} }

// Write gives all the files their content, or none of them. action names the change in the history.
func (c *Changer) Write(ctx context.Context, action string, files ...File) (warning string, err error) {
	// Deletions come last, so that a renamed file is always somewhere.
	isDeletion := func(f File) bool { return f.Delete }
	files = slices.Concat(
		slices.DeleteFunc(slices.Clone(files), isDeletion),
		slices.DeleteFunc(slices.Clone(files), func(f File) bool { return !isDeletion(f) }))
	r := &record{Action: action}
	for _, f := range files {
		s, err := r.keep(f.Place)
		if err != nil {
			return "", err
		}
		if s.Before.Exists && !s.Before.Mode.IsRegular() {
			return "", roots.NotRegularError{Mode: s.Before.Mode}
		}
		if f.IsNew && s.Before.Exists || f.Base != nil && !r.TooLarge && (!s.Before.Exists || *f.Base != s.content) {
			return "", errSavedMeanwhile(f.Place.Path)
		}
		s.After, s.SetsAttributes = f.state(s.Before)
		r.Folders = append(r.Folders, missingFolders(f.Place)...)
	}
	if r.TooLarge && len(files) > 1 {
		return "", fmt.Errorf("one change of several files may replace at most %d MiB", MaxKept>>20)
	}
	return c.perform(ctx, r, func() error {
		for i, f := range files {
			err := ctx.Err()
			if err == nil {
				err = put(f.Place, r.Steps[i].After, f.Content, r.Steps[i].SetsAttributes, holds(f.Place, r.Steps[i].Before))
			}
			if err != nil {
				return c.rollBack(r, files, i, err)
			}
			tool.Progress(ctx, float64(i+1), float64(len(files)), "writing")
		}
		return nil
	})
}

// state returns what the file will be, and whether that has a mode or an owner that must be set.
func (f File) state(before state) (after state, setsAttributes bool) {
	if f.Delete {
		return state{}, false
	}
	after = before
	switch {
	case f.Like != nil && !before.Exists:
		after = describe(f.Like)
		setsAttributes = true
	case !before.Exists:
		after = state{Exists: true, Mode: 0o666} // less the umask
	}
	if f.Executable != nil && *f.Executable != (after.Mode&0o100 != 0) {
		after.Mode &^= 0o111
		if *f.Executable {
			after.Mode |= after.Mode & 0o444 >> 2 // whoever may read it
		}
		setsAttributes = setsAttributes || before.Exists
	}
	after.setContent(f.Content)
	return after, setsAttributes
}

// rollBack restores the files before the one that failed.
func (c *Changer) rollBack(r *record, files []File, failed int, cause error) error {
	var stuck error
	for i, s := range r.Steps[:failed] {
		stuck = errors.Join(stuck, s.restore(files[i].Place))
	}
	c.removeFolders(r.Folders)
	if len(files) == 1 {
		return cause
	}
	if stuck != nil {
		return partialError{fmt.Errorf("%s failed (%w), and not all the files before it could be put back (%w); mend that and use undo",
			files[failed].Place.Path, cause, stuck)}
	}
	return fmt.Errorf("%s: %w", files[failed].Place.Path, cause)
}

// Append adds to the end of a file that is open for that. It writes in place, so that a log's other writers carry on.
func (c *Changer) Append(ctx context.Context, place roots.Place, file *os.File, added string) (warning string, err error) {
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	s := &step{Path: place.Path, Appends: true, Before: describe(info), After: describe(info)}
	s.After.setContent(added)
	return c.perform(ctx, &record{Action: "write", Steps: []*step{s}}, func() error {
		written, err := io.WriteString(file, added)
		if err == nil {
			return file.Sync()
		}
		// The part that was written is taken back, unless another writer has added to it.
		now, statErr := file.Stat()
		onlyOurs := statErr == nil && now.Size() == info.Size()+int64(written)
		if !onlyOurs || file.Truncate(info.Size()) != nil {
			return fmt.Errorf("%w; only the first %d bytes were added", err, written)
		}
		return err
	})
}

// ErrNotEmpty is for a folder that Delete was not told to empty.
var ErrNotEmpty = errors.New("it is not empty")

// Delete removes a file, a link or a folder.
func (c *Changer) Delete(ctx context.Context, place roots.Place, recursive bool) (warning string, err error) {
	if _, err := place.Stat(); err != nil {
		return "", err
	}
	r := &record{Action: "delete"}
	if err := r.keepTree(ctx, place, recursive); err != nil {
		return "", err
	}
	return c.perform(ctx, r, func() error {
		err := place.FS.Remove(place.Name)
		if !errors.Is(err, fs.ErrExist) { // which is how a folder that is not empty refuses
			return err
		}
		if !recursive {
			return ErrNotEmpty
		}
		if err := r.removeTree(place); err != nil {
			return partialError{fmt.Errorf("only a part of it was deleted: %w", err)}
		}
		return nil
	})
}

// removeTree removes what was kept, and leaves whatever another program has added or saved since.
func (r *record) removeTree(top roots.Place) (firstErr error) {
	if r.TooLarge {
		return top.FS.RemoveAll(top.Name)
	}
	for _, s := range slices.Backward(r.Steps) {
		place := top.Child(strings.TrimPrefix(s.Path, top.Path))
		err := holds(place, s.Before)()
		if err == nil {
			err = place.FS.Remove(place.Name)
		}
		firstErr = cmp.Or(firstErr, err)
	}
	return firstErr
}
