// Package desktop is a desktop as a model uses it: captures with numbered
// elements, input aimed by those captures, and apps by name.
package desktop

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/mcps/mcps/cua/internal/atspi"
	"github.com/mcps/mcps/cua/internal/poll"
	"github.com/mcps/mcps/cua/internal/x11"
	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/system/background"
	"github.com/mcps/mcps/internal/system/proc"
)

const (
	// actionTime bounds an action, beside the wait for the display.
	actionTime = 50 * time.Second
	// startupTime is how long a display that is starting has to get its window manager, and then its panel and background.
	startupTime = 3 * time.Second
)

// Options are what a Desktop needs.
type Options struct {
	Display      string
	Environ      settings.Environ // of the apps
	ReadyTimeout time.Duration
	Runner       *proc.Runner
	Log          *slog.Logger
}

// A Desktop connects to its display on first use, and again if that restarts.
type Desktop struct {
	options Options
	turn    chan struct{}
	session *Session
}

// A Session is one connection to the display, with what the model has seen of it.
type Session struct {
	Options
	display *x11.Display
	bus     *atspi.Bus
	pinned  x11.Window // the zero Window for none
	view    *view      // nil before the first capture
	indexes indexes
	changed bool // by input, since the last capture
}

// New returns a Desktop without touching the display.
func New(o Options) *Desktop { return &Desktop{options: o, turn: make(chan struct{}, 1)} }

// Use gives work the desktop to itself. It returns in time even if the X server has frozen.
func Use[T any](ctx context.Context, d *Desktop, work func(context.Context, *Session) (T, error)) (T, error) {
	var none T
	frozen := errors.New("the display does not answer; capture to see what was done")
	ctx, cancel := context.WithTimeoutCause(ctx, d.options.ReadyTimeout+actionTime, frozen)
	defer cancel()
	select {
	case d.turn <- struct{}{}:
	case <-ctx.Done():
		return none, context.Cause(ctx)
	}
	var result T
	done := make(chan error, 1)
	background.Go(func() {
		var err error
		defer func() {
			<-d.turn
			done <- err
		}()
		defer background.Recover(d.options.Log, &err)
		err = d.connect(ctx)
		if err == nil {
			ctx, cancel := context.WithTimeout(ctx, actionTime)
			defer cancel()
			result, err = work(ctx, d.session)
		}
	})
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return none, context.Cause(ctx)
	}
}

// Ready waits for the display.
func (d *Desktop) Ready(ctx context.Context) error {
	_, err := Use(ctx, d, func(context.Context, *Session) (bool, error) { return true, nil })
	return err
}

// Close lets an action that was cancelled release its keys, and disconnects.
func (d *Desktop) Close() {
	select {
	case d.turn <- struct{}{}:
		d.disconnect()
	case <-time.After(proc.Grace):
	}
}

func (d *Desktop) connect(ctx context.Context) error {
	if d.options.Display == "" {
		return errors.New("there is no desktop, because DISPLAY is not set; " +
			"set it (the packages xvfb and openbox make one), or CUA_ENABLE_COMPUTER=false. The browser tools need none")
	}
	if d.session != nil && d.session.display.Sync() == nil {
		return nil
	}
	d.disconnect()
	var display *x11.Display
	var err error
	opened := poll.Until(ctx, d.options.ReadyTimeout, func() bool {
		display, err = x11.Open(d.options.Display)
		return err == nil
	})
	if !opened {
		return fmt.Errorf("the display did not open within CUA_READY_TIMEOUT; check DISPLAY and XAUTHORITY: %w", err)
	}
	d.session = &Session{Options: d.options, display: display}
	if len(display.Windows()) == 0 {
		timeout := min(startupTime, d.options.ReadyTimeout)
		poll.Until(ctx, timeout, display.HasManager)
		if d.options.Environ.Get("XDG_CURRENT_DESKTOP") != "" {
			d.session.changed = poll.Until(ctx, timeout, func() bool { return len(display.Windows()) > 1 })
		}
	}
	return nil
}

func (d *Desktop) disconnect() {
	if d.session == nil {
		return
	}
	if d.session.bus != nil {
		d.session.bus.Close()
	}
	d.session.display.Close()
	d.session = nil
}

// Accessibility connects to the accessibility bus, or says why elements cannot be listed.
func (s *Session) Accessibility(ctx context.Context) (err error) {
	if s.bus == nil || !s.bus.Connected() {
		s.bus, err = atspi.Connect(ctx, s.display.AccessibilityBus(), s.Environ)
	}
	return err
}

// Describe says what the display is, for doctor.
func (s *Session) Describe() string {
	size := s.display.Bounds().Size()
	text := fmt.Sprintf("%s, %d×%d", s.Display, size.X, size.Y)
	if !s.display.HasManager() {
		text += ", with no window manager (install openbox)"
	}
	return text
}

// apps lists the windows of apps, without panels and the background, topmost first.
func (s *Session) apps() []x11.Window {
	return slices.DeleteFunc(s.display.Windows(), func(w x11.Window) bool { return w.Shell })
}

func first[T any](all []T, wanted func(T) bool) (found T, ok bool) {
	if i := slices.IndexFunc(all, wanted); i >= 0 {
		return all[i], true
	}
	return found, false
}
