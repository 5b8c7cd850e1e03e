package x11

import (
	"cmp"
	"context"
	"image"
	"slices"
	"strings"
	"time"

	"github.com/jezek/xgb/xproto"

	"github.com/mcps/mcps/cua/internal/poll"
	"github.com/mcps/mcps/internal/httpclient"
)

const (
	// reactionTime is how long a window manager or an app has to react.
	reactionTime = 3 * time.Second
	// fallbackWait stands in for an answer from an app that takes no pings.
	fallbackWait = 150 * time.Millisecond
)

// A Window is a top-level window.
type Window struct {
	ID         xproto.Window
	PID        uint32 // 0 if unknown
	App, Title string
	Command    string          // the first half of WM_CLASS, as a rule the program's name
	Bounds     image.Rectangle // without frame or shadow
	Hidden     bool            // minimised, or on another workspace
	Dialog     bool
	Blocks     xproto.Window // the window that takes no input while this modal dialog is open
	Shell      bool          // a panel or the desktop's background
}

// SameApp reports whether two windows belong to one running program.
func (w Window) SameApp(other Window) bool {
	return w.ID == other.ID || w.PID != 0 && w.PID == other.PID
}

// Windows lists the windows, topmost first.
func (d *Display) Windows() []Window {
	var ids []xproto.Window
	if d.HasManager() {
		for _, id := range d.numbers(d.screen.Root, "_NET_CLIENT_LIST_STACKING") {
			ids = append(ids, xproto.Window(id))
		}
	} else {
		ids = d.shown(false)
	}
	var windows []Window
	for _, id := range slices.Backward(ids) {
		attributes, err := xproto.GetWindowAttributes(d.conn, id).Reply()
		if err != nil {
			continue
		}
		command, class, _ := strings.Cut(strings.TrimRight(string(d.property(id, "WM_CLASS")), "\x00"), "\x00")
		owner := xproto.Window(d.number(id, "WM_TRANSIENT_FOR"))
		w := Window{
			ID: id, PID: d.number(id, "_NET_WM_PID"), App: class, Command: command, Bounds: d.bounds(id),
			Title:  cmp.Or(string(d.property(id, "_NET_WM_NAME")), string(d.property(id, "WM_NAME"))),
			Hidden: attributes.MapState != xproto.MapStateViewable,
			Dialog: owner != 0,
			Shell:  d.lists(id, "_NET_WM_WINDOW_TYPE", "_NET_WM_WINDOW_TYPE_DOCK", "_NET_WM_WINDOW_TYPE_DESKTOP"),
		}
		if w.Dialog && !w.Hidden && d.lists(id, "_NET_WM_STATE", "_NET_WM_STATE_MODAL") {
			w.Blocks = owner
		}
		windows = append(windows, w)
	}
	return windows
}

// Menus returns the places of the open menus and drop-down lists.
func (d *Display) Menus() []image.Rectangle {
	var menus []image.Rectangle
	for _, id := range d.shown(true) {
		if d.lists(id, "_NET_WM_WINDOW_TYPE", "_NET_WM_WINDOW_TYPE_MENU", "_NET_WM_WINDOW_TYPE_POPUP_MENU",
			"_NET_WM_WINDOW_TYPE_DROPDOWN_MENU", "_NET_WM_WINDOW_TYPE_COMBO") {
			menus = append(menus, d.bounds(id))
		}
	}
	return menus
}

// shown lists the root's visible children that are, or are not, popups.
func (d *Display) shown(popups bool) []xproto.Window {
	tree, err := xproto.QueryTree(d.conn, d.screen.Root).Reply()
	if err != nil {
		return nil
	}
	return slices.DeleteFunc(tree.Children, func(id xproto.Window) bool {
		a, err := xproto.GetWindowAttributes(d.conn, id).Reply()
		return err != nil || a.MapState != xproto.MapStateViewable || a.OverrideRedirect != popups || a.Class == xproto.WindowClassInputOnly
	})
}

func (d *Display) bounds(id xproto.Window) image.Rectangle {
	size, err := xproto.GetGeometry(d.conn, xproto.Drawable(id)).Reply()
	if err != nil {
		return image.Rectangle{}
	}
	corner, err := xproto.TranslateCoordinates(d.conn, id, d.screen.Root, 0, 0).Reply()
	if err != nil {
		return image.Rectangle{}
	}
	shadow := append(d.numbers(id, "_GTK_FRAME_EXTENTS"), 0, 0, 0, 0) // left, right, top, bottom
	inner := image.Rect(int(shadow[0]), int(shadow[2]), int(size.Width)-int(shadow[1]), int(size.Height)-int(shadow[3]))
	return inner.Add(image.Pt(int(corner.DstX), int(corner.DstY)))
}

// Active returns the window that has the keyboard, or 0.
func (d *Display) Active() xproto.Window {
	if d.HasManager() {
		return xproto.Window(d.number(d.screen.Root, "_NET_ACTIVE_WINDOW"))
	}
	if windows := d.Windows(); len(windows) > 0 {
		return windows[0].ID
	}
	return 0
}

// Raise brings a window to the front and gives it, or a dialog of its own, the keyboard.
// It reports whether that happened.
func (d *Display) Raise(ctx context.Context, w Window) bool {
	if !d.HasManager() {
		xproto.ConfigureWindow(d.conn, w.ID, xproto.ConfigWindowStackMode, []uint32{xproto.StackModeAbove})
		return xproto.SetInputFocusChecked(d.conn, xproto.InputFocusPointerRoot, w.ID, xproto.TimeCurrentTime).Check() == nil
	}
	const fromPager = 2 // which no window manager takes for focus stealing
	d.send(d.screen.Root, xproto.EventMaskSubstructureRedirect|xproto.EventMaskSubstructureNotify, w.ID, "_NET_ACTIVE_WINDOW", fromPager)
	raised := poll.Until(ctx, reactionTime, func() bool {
		active := d.Active()
		return active == w.ID || active != 0 && d.number(active, "WM_TRANSIENT_FOR") != 0 && d.number(active, "_NET_WM_PID") == w.PID
	})
	d.Settle(ctx)
	return raised
}

// AskToClose does what a window's close button does.
func (d *Display) AskToClose(w Window) {
	d.send(w.ID, 0, w.ID, "WM_PROTOCOLS", uint32(d.atom("WM_DELETE_WINDOW")))
}

// Settle waits until the active app has read all the input so far, which is
// when it answers a ping. It reports false if the app is too busy to.
func (d *Display) Settle(ctx context.Context) bool { return d.settle(ctx, reactionTime) }

func (d *Display) settle(ctx context.Context, timeout time.Duration) bool {
	active := d.Active()
	if !d.lists(active, "WM_PROTOCOLS", "_NET_WM_PING") {
		return httpclient.Sleep(ctx, fallbackWait) == nil
	}
	d.pings++
	d.send(active, 0, active, "WM_PROTOCOLS", uint32(d.atom("_NET_WM_PING")), d.pings, uint32(active))
	expired := time.After(timeout)
	for {
		select {
		case n := <-d.pongs:
			if n == d.pings {
				return true
			}
		case <-time.After(fallbackWait):
			if d.Active() != active { // the input closed it
				return true
			}
		case <-expired:
			return false
		case <-ctx.Done():
			return false
		}
	}
}

func (d *Display) send(to xproto.Window, mask uint32, about xproto.Window, kind string, data ...uint32) {
	event := xproto.ClientMessageEvent{
		Format: 32, Window: about, Type: d.atom(kind),
		Data: xproto.ClientMessageDataUnionData32New(append(data, 0, 0, 0, 0, 0)[:5]),
	}
	xproto.SendEvent(d.conn, false, to, mask, string(event.Bytes()))
}
