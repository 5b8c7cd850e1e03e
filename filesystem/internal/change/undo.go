package change

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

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
	// Warning is "" unless what was removed could not be kept.
	Warning string
}

// Undo takes back the caller's last change to any of the real paths. Given none, it takes this
// server's last change or, failing that, the last of a server that ran in this project and has ended.
func (c *Changer) Undo(ctx context.Context, paths ...string) (Undone, error) {
	return c.takeBack(ctx, false, paths)
}

// Redo is Undo for what Undo itself has changed.
func (c *Changer) Redo(ctx context.Context, paths ...string) (Undone, error) {
	return c.takeBack(ctx, true, paths)
}

func (c *Changer) lastChange(caller string, isUndo bool, paths []string) (string, *record, error) {
	last := func(wanted func(*record) bool) (string, *record, error) {
		return c.history.last(caller, func(r *record) bool { return r.IsUndo == isUndo && wanted(r) })
	}
	if len(paths) > 0 {
		return last(func(r *record) bool { return slices.ContainsFunc(paths, r.touches) })
	}
	// An empty mark has no project, and may be anyone's.
	name, r, err := last(func(r *record) bool { return r.Session == c.session.id || r.Project == "" })
	if r != nil && r.Project != "" || err != nil {
		return name, r, err
	}
	project := c.roots.Base()
	return last(func(r *record) bool {
		return r.Project == "" || r.Project == project && !isRunning(c.history.folder, r.Session)
	})
}

func (c *Changer) takeBack(ctx context.Context, isUndo bool, paths []string) (Undone, error) {
	for {
		name, r, err := c.lastChange(tool.Caller(ctx), isUndo, paths)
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
		return Undone{}, fmt.Errorf(`the last change was permanent, so nothing was undone (%s); give "path" for an earlier one to another file`,
			strings.Join(append([]string{r.Action}, undone.Paths...), " "))
	case r.Move != nil:
		err = c.reverseMove(ctx, r, places[0], places[1], &undone)
	default:
		err = c.undoSteps(ctx, r, &undone)
	}
	if err != nil {
		return Undone{}, err
	}
	if r.Move == nil || !r.IsUndo {
		c.removeFolders(r.Folders)
	}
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

// undoSteps looks at every path, and keeps what it will remove, before it touches one. If it is interrupted, it can be run again.
func (c *Changer) undoSteps(ctx context.Context, r *record, undone *Undone) error {
	places := map[*step]roots.Place{}
	reverse := &record{Action: r.Action, IsUndo: !r.IsUndo}
	var restored, removed, untouched []*step
	for _, s := range r.Steps {
		resolved, err := c.resolve(s.Path)
		if err != nil {
			return err
		}
		places[s] = resolved[0]
		progress, err := s.progress(places[s])
		if err == nil && progress == done {
			err = reverse.keepReversed(s, places[s])
		}
		err = errors.Join(err, ctx.Err())
		switch {
		case err != nil:
			return fmt.Errorf("nothing was undone: %w", err)
		case progress == changedSince:
			return errChangedSince(r, s.Path)
		case progress == notDone:
			untouched = append(untouched, s)
		case s.Before.Exists:
			restored = append(restored, s)
		default:
			removed = append(removed, s)
		}
	}
	// A kill leaves an unfinished copy beside the file that was next, for the change or for an earlier undo.
	sweepFirst(untouched, func(s *step) bool { return s.After.Mode.IsRegular() && s.After.Exists })
	sweepFirst(restored, func(s *step) bool { return s.Before.Mode.IsRegular() })
	undone.Already = len(reverse.Steps) == 0
	if undone.Already {
		return nil
	}
	slices.Reverse(removed) // a folder goes after its content
	var err error
	undone.Warning, err = c.perform(ctx, reverse, func() error { return restoreAll(slices.Concat(restored, removed), places) })
	return err
}

func sweepFirst(steps []*step, writesFile func(*step) bool) {
	if i := slices.IndexFunc(steps, writesFile); i >= 0 {
		safefile.Sweep(steps[i].Path)
	}
}

func restoreAll(steps []*step, places map[*step]roots.Place) error {
	for i, s := range steps {
		if err := s.restore(places[s]); err != nil && i == 0 {
			return fmt.Errorf("nothing was undone: restoring %s: %w", s.Path, err)
		} else if err != nil {
			return partialError{fmt.Errorf("restoring %s: %w; mend that and undo again, to restore the rest", s.Path, err)}
		}
	}
	for _, s := range slices.Backward(steps) {
		if s.Before.Mode.IsDir() {
			s.Before.setAttributes(places[s])
		}
	}
	return nil
}

// reverseMove takes a move back or, for a redo, makes it again. One record describes both.
func (c *Changer) reverseMove(ctx context.Context, r *record, from, to roots.Place, undone *Undone) (err error) {
	reverse := *r
	reverse.IsUndo = !r.IsUndo
	undone.Warning, err = c.perform(ctx, &reverse, func() (err error) {
		if !r.IsUndo {
			undone.Already, err = undoMove(ctx, r, from, to)
			return err
		}
		if holds(from, r.Move.State)() != nil {
			return errChangedSince(r, from.Path)
		}
		if !OnlyCaseDiffers(from, to) && holds(to, r.Steps[0].Before)() != nil {
			return errChangedSince(r, to.Path)
		}
		return rename(ctx, from, to)
	})
	return err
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
