package desktop

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcps/mcps/cua/internal/poll"
	"github.com/mcps/mcps/cua/internal/x11"
	"github.com/mcps/mcps/internal/system/proc"
)

const (
	launchTime = 20 * time.Second
	// handOverTime is how long a window may take after the program that asked for it has ended.
	handOverTime = 5 * time.Second
	closeTime    = 5 * time.Second
)

// Name is how results refer to a window.
func Name(w x11.Window) string {
	return strings.TrimSpace(fmt.Sprintf("%s %.100q", w.App, w.Title))
}

// Names joins the names of the first few windows.
func Names(windows []x11.Window) string {
	const most = 10
	var names []string
	for _, w := range windows[:min(len(windows), most)] {
		names = append(names, Name(w))
	}
	if len(windows) > most {
		names = append(names, fmt.Sprintf("and %d more that list_apps names", len(windows)-most))
	}
	return cmp.Or(strings.Join(names, ", "), "none")
}

// Windows lists the apps' windows, topmost first.
func (s *Session) Windows() []x11.Window { return s.apps() }

func contains(text, part string) bool {
	return strings.Contains(strings.ToLower(text), strings.ToLower(strings.TrimSpace(part)))
}

func matches(w x11.Window, app string) bool {
	return contains(w.Command+" "+w.App+" "+w.Title, app) || contains(Name(w), app)
}

// find prefers an app's own name to a title, which may mention any app.
func (s *Session) find(app string) (x11.Window, error) {
	apps := s.apps()
	if w, ok := first(apps, func(w x11.Window) bool { return contains(w.Command+" "+w.App, app) }); ok {
		return w, nil
	}
	if w, ok := first(apps, func(w x11.Window) bool { return matches(w, app) }); ok {
		return w, nil
	}
	if w, ok := windowOf(lookUp(Installed(s.Environ), app), apps); ok {
		return w, nil
	}
	return x11.Window{}, fmt.Errorf("no window matches %.80q; open_app starts an app, and the open windows are: %s", app, Names(apps))
}

// pin makes an app the subject of later captures.
func (s *Session) pin(app string) error {
	if wholeScreen(app) {
		s.pinned = x11.Window{}
	} else if app != "" {
		w, err := s.find(app)
		if err != nil {
			return err
		}
		s.pinned = w
	}
	return nil
}

// Focus raises an app's window and pins it.
func (s *Session) Focus(ctx context.Context, app string) (x11.Window, error) {
	w, err := s.find(app)
	if err != nil {
		return w, err
	}
	return w, s.turnTo(ctx, w)
}

func (s *Session) turnTo(ctx context.Context, w x11.Window) error {
	if s.view != nil && s.view.window.ID != w.ID {
		s.view = nil // or input would go back to the window of that capture
	}
	s.pinned = w
	s.changed = true
	return s.raise(ctx, w)
}

// Open starts an app and waits for its window, or focuses one that has a window already.
func (s *Session) Open(ctx context.Context, app string) (w x11.Window, launched bool, err error) {
	entries, err := s.resolve(app)
	if err != nil {
		if w, missing := s.find(app); missing == nil {
			return w, false, s.turnTo(ctx, w)
		}
		return w, false, err
	}
	before := s.apps()
	entry := entries[0]
	if w, ok := windowOf(entries, before); ok {
		return w, false, s.turnTo(ctx, w)
	}
	_ = s.Accessibility(ctx) // starts the bus for the app to join; a capture reports its lack
	stderr := proc.NewCapture(4096)
	process, err := s.Runner.Start(context.WithoutCancel(ctx), proc.Command{
		Args:   entry.Args,
		Dir:    s.Environ.Home(),
		Env:    s.Environ,
		Stderr: stderr,
	})
	if err != nil {
		return w, false, err
	}
	var opened, ended bool
	appeared := func() bool {
		w, opened = first(s.apps(), func(w x11.Window) bool {
			return !w.Hidden && !slices.ContainsFunc(before, func(old x11.Window) bool { return old.ID == w.ID })
		})
		return opened
	}
	poll.Until(ctx, launchTime, func() bool {
		select {
		case <-process.Done():
			ended = true
		default:
		}
		return appeared() || ended
	})
	switch {
	case opened, ended && process.Wait().Code == 0 && poll.Until(ctx, handOverTime, appeared):
		return w, true, s.turnTo(ctx, w)
	case ended:
		return w, false, fmt.Errorf(
			"%s ended with status %d and opened no window. %s",
			entry.Args[0],
			process.Wait().Code,
			stderr.Text(500).Text,
		)
	}
	return w, false, fmt.Errorf("%s is running but has opened no window in %s; wait, then use list_apps", entry.Args[0], launchTime)
}

// Quit asks each window of an app to close. It never kills one, which would lose unsaved work.
func (s *Session) Quit(ctx context.Context, app string) error {
	target, err := s.find(app)
	if err != nil {
		return err
	}
	byTitle := !contains(target.Command+" "+target.App, app) && contains(target.Title, app)
	remaining := func() []x11.Window {
		return slices.DeleteFunc(s.apps(), func(w x11.Window) bool { return !w.SameApp(target) })
	}
	before := remaining()
	isAsked := func(w x11.Window) bool { return w.ID == target.ID || !byTitle }
	for _, w := range before {
		if isAsked(w) {
			s.display.AskToClose(w)
		}
	}
	s.changed = true
	var closed bool
	poll.Until(ctx, closeTime, func() bool {
		now := remaining()
		closed = !slices.ContainsFunc(now, isAsked)
		return closed || len(now) > len(before)
	})
	if !closed {
		s.pinned = target
		return fmt.Errorf("%s is still open, and may be asking about unsaved work; capture it and answer", Name(target))
	}
	return nil
}
