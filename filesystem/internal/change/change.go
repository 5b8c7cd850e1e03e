// Package change is the one way in which files are changed: in turn, all or none,
// and after noting in a history what it takes to undo the change.
package change

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/roots"
)

// A Changer changes files. Except for Undo, the caller of a method holds the lock on its places.
// Each returns a warning, which is "" unless the change was made but cannot be undone.
type Changer struct {
	Locks
	roots   *roots.Roots
	history history
}

// New returns a Changer whose history is in a folder, or that keeps none, given "". It touches nothing.
func New(allowed *roots.Roots, folder string) *Changer {
	return &Changer{roots: allowed, history: history{folder: folder}}
}

// A File is the new content of one place.
type File struct {
	Place   roots.Place
	Content string
	Delete  bool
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
	r.Project = c.roots.Base()
	name, keepErr := c.history.add(tool.Caller(ctx), r)
	if keepErr != nil && !r.TooLarge {
		// With only a mark of this change, undo will at least not take an earlier one for the last.
		r.TooLarge = true
		name, _ = c.history.add(tool.Caller(ctx), r)
	}
	if err := change(); err != nil {
		if !errors.Is(err, ErrPartial) {
			c.history.remove(name)
		}
		return "", err
	}
	switch {
	case keepErr != nil:
		return fmt.Sprintf("This cannot be undone, because the history cannot be saved: %v.", keepErr), nil
	case r.TooLarge:
		return fmt.Sprintf("This cannot be undone: the history keeps at most %d MiB and %d ordinary files of one change.",
			MaxKept>>20, maxKeptFiles), nil
	}
	return "", nil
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
				err = put(f.Place, r.Steps[i].After, f.Content, r.Steps[i].SetsAttributes)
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
		if err := place.FS.RemoveAll(place.Name); err != nil {
			return partialError{fmt.Errorf("only a part of it was deleted: %w", err)}
		}
		return nil
	})
}
