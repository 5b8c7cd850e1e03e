package change

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/store/safefile"
	"github.com/mcps/mcps/internal/system/roots"
)

// ErrNoChange is for a history that has nothing to undo.
var ErrNoChange = errors.New("the history has no change")

// Undone says what was taken back.
type Undone struct {
	Action string
	Paths  []string
	// Already means that the files were as before the change, so nothing was done.
	Already bool
}

// Undo takes back the caller's last change to any of the real paths or, given none, the last that was made from this project.
func (c *Changer) Undo(ctx context.Context, paths ...string) (Undone, error) {
	project := c.roots.Base()
	wanted := func(r *record) bool {
		if len(paths) > 0 {
			return slices.ContainsFunc(paths, r.touches)
		}
		return r.Project == project
	}
	for {
		name, r, err := c.history.last(tool.Caller(ctx), wanted)
		if err != nil {
			return Undone{}, err
		}
		if r == nil {
			return Undone{}, ErrNoChange
		}
		undone, err := c.undoRecord(ctx, name, r)
		if !errors.Is(err, errTaken) {
			return undone, err
		}
	}
}

var errTaken = errors.New("another call has undone the change meanwhile")

func (c *Changer) undoRecord(ctx context.Context, name string, r *record) (Undone, error) {
	undone := Undone{Action: r.Action, Paths: r.paths()}
	places, err := c.resolve(undone.Paths...)
	if err != nil {
		return Undone{}, fmt.Errorf("the last change, a %s, cannot be undone from here: %w", r.Action, err)
	}
	unlock, err := c.Lock(ctx, places...)
	if err != nil {
		return Undone{}, err
	}
	defer unlock()
	if !c.history.has(name) {
		return Undone{}, errTaken
	}
	switch {
	case r.TooLarge:
		c.history.remove(name)
		return Undone{}, fmt.Errorf("the last change, the %s of %s, could not be kept, so it stays; undo again to take back the one before it",
			r.Action, undone.Paths[0])
	case r.Move != nil:
		undone.Already, err = undoMove(ctx, r, places[0], places[1])
	default:
		undone.Already, err = c.undoSteps(ctx, r)
	}
	if err != nil {
		return Undone{}, err
	}
	c.removeFolders(r.Folders)
	c.history.remove(name)
	return undone, nil
}

// resolve checks the paths of a record against the roots as they are now.
func (c *Changer) resolve(paths ...string) (places []roots.Place, err error) {
	for _, path := range paths {
		place, err := c.roots.ResolveLink(path)
		if err != nil {
			return nil, err
		}
		if place.Path != path {
			return nil, fmt.Errorf("%s now leads through a link", path)
		}
		places = append(places, place)
	}
	return places, nil
}

func errChangedSince(r *record, path string) error {
	return fmt.Errorf(`%s has changed since the %s, so nothing was undone; give "path" to undo a change to another file`, path, r.Action)
}

// undoSteps looks at every path before it touches one. If it is interrupted, it can be run again.
func (c *Changer) undoSteps(ctx context.Context, r *record) (already bool, err error) {
	places := map[*step]roots.Place{}
	var todo []*step
	for _, s := range r.Steps {
		resolved, err := c.resolve(s.Path)
		if err != nil {
			return false, err
		}
		places[s] = resolved[0]
		progress, err := s.progress(places[s])
		if err := errors.Join(err, ctx.Err()); err != nil {
			return false, fmt.Errorf("nothing was undone: %w", err)
		}
		if progress == changedSince {
			return false, errChangedSince(r, s.Path)
		}
		if progress == done {
			todo = append(todo, s)
		}
	}
	if i := len(todo); i < len(r.Steps) && r.Action != "delete" {
		safefile.Sweep(r.Steps[i].Path) // a crash came while this one was being written
	}
	for _, s := range todo {
		if err := s.restore(places[s]); err != nil {
			return false, fmt.Errorf("restoring %s: %w; mend that and undo again, to restore the rest", s.Path, err)
		}
	}
	for _, s := range slices.Backward(todo) {
		if s.Before.Mode.IsDir() {
			s.Before.setAttributes(places[s])
		}
	}
	return len(todo) == 0, nil
}

// undoMove compares a file by its content. A folder goes back with whatever it now holds, which loses nothing.
func undoMove(ctx context.Context, r *record, from, to roots.Place) (already bool, err error) {
	atSource, _, sourceErr := look(from, MaxKept)
	atTarget, _, targetErr := look(to, MaxKept)
	if err := errors.Join(sourceErr, targetErr); err != nil {
		return false, fmt.Errorf("nothing was undone: %w", err)
	}
	replaced := r.Steps[0]
	isBack := atSource.Exists && !OnlyCaseDiffers(from, to)
	switch {
	case isBack && !atSource.holdsSame(r.Move.State):
		return false, errChangedSince(r, from.Path)
	case isBack && atTarget.holdsSame(replaced.Before):
		return true, nil
	case isBack && atTarget.Exists:
		return false, fmt.Errorf("both %s and %s exist, so nothing was undone", from.Path, to.Path)
	case !isBack && !atTarget.holdsSame(r.Move.State):
		return false, errChangedSince(r, to.Path)
	case !isBack:
		if err := rename(ctx, to, from); err != nil {
			return false, err
		}
	}
	if replaced.Before.Exists {
		return false, replaced.restore(to)
	}
	return false, nil
}

// removeFolders removes those that are empty, the deepest first.
func (c *Changer) removeFolders(paths []string) {
	for _, path := range slices.Backward(slices.Compact(slices.Sorted(slices.Values(paths)))) {
		places, err := c.resolve(path)
		if err != nil {
			continue
		}
		if info, err := places[0].Stat(); err == nil && info.IsDir() {
			_ = places[0].FS.Remove(places[0].Name) // one that is in use stays
		}
	}
}
