package atspi

import (
	"context"
	"image"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/mcps/mcps/internal/system/background"
)

// The limits of one walk.
const (
	maxWidgets  = 10_000
	maxChildren = 4000
	maxDepth    = 100
	walkTime    = 6 * time.Second
)

// A Window is what X knows of one.
type Window struct {
	Title  string
	Bounds image.Rectangle
}

// distance says how unlike a frame the window is. Nothing but a likeness ties the two.
func (w Window) distance(frame Widget) int {
	corner, end := frame.Bounds.Min.Sub(w.Bounds.Min), frame.Bounds.Max.Sub(w.Bounds.Max)
	squares := corner.X*corner.X + corner.Y*corner.Y + end.X*end.X + end.Y*end.Y
	if w.Title == "" || !strings.HasPrefix(frame.Label, w.Title) { // Chromium adds to the title
		return squares + 100*100
	}
	return squares
}

// Widgets returns the showing widgets of a program's window and of its popups, in reading order.
// others are the program's other windows. whole is false if a limit cut the list short.
func (b *Bus) Widgets(ctx context.Context, pid uint32, window Window, others []Window) (widgets []Widget, whole bool) {
	ctx, cancel := context.WithTimeout(ctx, walkTime)
	defer cancel()
	unanswered := b.unanswered.Load()
	var frames, popups []Widget
	for _, top := range b.topLevels(ctx, pid) {
		if top.hasRole("window", "menu", "popup menu") && top.Bounds != window.Bounds {
			popups = append(popups, top)
		} else if top.Role != "" && top.Role != "tool tip" {
			frames = append(frames, top)
		}
	}
	w := walker{Bus: b}
	for _, popup := range popups {
		widgets = append(widgets, w.below(ctx, popup, true, 0)...)
	}
	// A window may have no frame, as Chromium's file dialog has none, and must not then be given another's.
	frames = slices.DeleteFunc(frames, func(frame Widget) bool {
		return slices.ContainsFunc(others, func(other Window) bool { return other.distance(frame) < window.distance(frame) })
	})
	if len(frames) > 0 {
		frame := slices.MinFunc(frames, func(a, b Widget) int { return window.distance(a) - window.distance(b) })
		widgets = append(widgets, w.below(ctx, frame, false, 0)...)
	}
	return widgets, b.unanswered.Load() == unanswered && !w.cut.Load()
}

func (b *Bus) topLevels(ctx context.Context, pid uint32) []Widget {
	var tops []Widget
	for _, app := range b.children(ctx, Ref{prefix + "Registry", "/org/a11y/atspi/accessible/root"}) {
		var owner uint32
		daemon := Ref{"org.freedesktop.DBus", "/org/freedesktop/DBus"}
		err := b.ask(ctx, daemon, "org.freedesktop.DBus.GetConnectionUnixProcessID", app.Owner).Store(&owner)
		if err == nil && owner == pid && b.reportsPositions(ctx, app) {
			for _, top := range b.children(ctx, app) {
				tops = append(tops, b.Read(ctx, top))
			}
		}
	}
	return tops
}

// reportsPositions is false for GTK 4, which gives no positions on the screen, so that a click would land elsewhere.
func (b *Bus) reportsPositions(ctx context.Context, app Ref) bool {
	toolkit := property[string](ctx, b, app, "Application", "ToolkitName")
	return !strings.EqualFold(toolkit, "gtk") || !strings.HasPrefix(property[string](ctx, b, app, "Application", "Version"), "4.")
}

func (b *Bus) children(ctx context.Context, r Ref) []Ref {
	return get[[]Ref](ctx, b, r, "Accessible.GetChildren")
}

type walker struct {
	*Bus
	seen atomic.Int64
	cut  atomic.Bool
}

func (w *walker) below(ctx context.Context, parent Widget, floating bool, depth int) []Widget {
	// Asking a spreadsheet for all its cells would freeze it.
	huge := parent.hasRole("table", "tree table") && property[int32](ctx, w.Bus, parent.Ref, "Accessible", "ChildCount") > maxChildren
	if huge || depth > maxDepth || w.seen.Load() > maxWidgets {
		w.cut.Store(true)
		return nil
	}
	children := w.children(ctx, parent.Ref)
	if len(children) > maxChildren {
		children = children[:maxChildren]
		w.cut.Store(true)
	}
	w.seen.Add(int64(len(children)))
	floating = floating || parent.hasRole("menu", "popup menu")
	branches := make([][]Widget, len(children))
	var group background.Workers
	for i, ref := range children {
		group.Go(func() {
			child := w.Read(ctx, ref)
			if child.Role == "" {
				return
			}
			child.Floating = floating
			branches[i] = adopt(child, w.below(ctx, child, floating, depth+1))
		})
	}
	group.Wait()
	return slices.Concat(branches...)
}

// adopt puts a widget before its descendants. A row or a button with no label of its own takes that of its text.
func adopt(parent Widget, descendants []Widget) []Widget {
	if parent.Interactive() {
		isText := func(w Widget) bool { return w.hasRole("label", "static") && w.Label != "" }
		if i := slices.IndexFunc(descendants, isText); i >= 0 {
			parent.Caption = descendants[i].Label
		}
		descendants = slices.DeleteFunc(descendants, func(w Widget) bool { return isText(w) && w.Label == parent.Name() })
	}
	return append([]Widget{parent}, descendants...)
}
