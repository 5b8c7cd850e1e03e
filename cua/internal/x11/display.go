// Package x11 sees and drives an X display: its pixels, windows, pointer and keyboard.
package x11

import (
	"errors"
	"fmt"
	"image"
	"io"
	"math/bits"
	"slices"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"

	"github.com/mcps/mcps/internal/system/background"
)

// A Display is a connection to an X server, for one goroutine at a time.
type Display struct {
	conn   *xgb.Conn
	setup  *xproto.SetupInfo
	screen *xproto.ScreenInfo
	atoms  map[string]xproto.Atom
	pings  uint32
	pongs  chan uint32
}

// Open connects to a display such as ":0".
func Open(name string) (*Display, error) {
	xgb.Logger.SetOutput(io.Discard) // it complains of every display that needs no Xauthority
	conn, err := xgb.NewConnDisplay(name)
	if err != nil {
		return nil, err
	}
	if err := xtest.Init(conn); err != nil {
		conn.Close()
		return nil, fmt.Errorf("it lacks the XTEST extension: %w", err)
	}
	setup := xproto.Setup(conn)
	d := &Display{
		conn:   conn,
		setup:  setup,
		screen: setup.DefaultScreen(conn),
		atoms:  map[string]xproto.Atom{},
		pongs:  make(chan uint32, 16),
	}
	// GTK answers pings to the one mask and Qt to the other.
	xproto.ChangeWindowAttributes(conn, d.screen.Root, xproto.CwEventMask, []uint32{
		xproto.EventMaskSubstructureNotify | xproto.EventMaskStructureNotify,
	})
	ping := d.atom("_NET_WM_PING")
	background.Go(func() { d.drain(ping) })
	return d, nil
}

// Close ends the connection.
func (d *Display) Close() { d.conn.Close() }

// Sync returns when the server has handled every request so far. It fails if the server is gone.
func (d *Display) Sync() error {
	if reply, err := xproto.GetInputFocus(d.conn).Reply(); err != nil || reply == nil {
		return errors.New("the display has closed")
	}
	return nil
}

// drain reads every event, as the connection needs, and passes on the answers to pings.
func (d *Display) drain(ping xproto.Atom) {
	for {
		event, err := d.conn.WaitForEvent()
		if event == nil && err == nil {
			return
		}
		if message, ok := event.(xproto.ClientMessageEvent); ok && message.Data.Data32[0] == uint32(ping) {
			select {
			case d.pongs <- message.Data.Data32[1]:
			default:
			}
		}
	}
}

// Bounds is the screen as it is now, since a viewer can resize it.
func (d *Display) Bounds() image.Rectangle { return d.bounds(d.screen.Root) }

// Screenshot returns a part of the screen, with its corner at 0,0.
func (d *Display) Screenshot(area image.Rectangle) (*image.NRGBA, error) {
	width, height := area.Dx(), area.Dy()
	reply, err := xproto.GetImage(d.conn, xproto.ImageFormatZPixmap, xproto.Drawable(d.screen.Root),
		int16(area.Min.X), int16(area.Min.Y), uint16(width), uint16(height), ^uint32(0)).Reply()
	if err != nil {
		return nil, fmt.Errorf("the display gave no picture; under Wayland only the browser tools work: %w", err)
	}
	format := d.setup.PixmapFormats[slices.IndexFunc(d.setup.PixmapFormats, func(f xproto.Format) bool { return f.Depth == reply.Depth })]
	masks := d.colorMasks()
	if slices.Contains(masks, 0) || d.setup.ImageByteOrder != xproto.ImageOrderLSBFirst {
		return nil, fmt.Errorf("a display of depth %d cannot be read; use depth 16 or 24", reply.Depth)
	}
	size := int(format.BitsPerPixel) / 8
	stride := len(reply.Data) / height
	picture := image.NewNRGBA(image.Rect(0, 0, width, height))
	for y := range height {
		for x := range width {
			var pixel uint32
			for i, b := range reply.Data[y*stride+x*size:][:size] {
				pixel |= uint32(b) << (8 * i)
			}
			out := picture.Pix[picture.PixOffset(x, y):]
			for i, mask := range masks {
				out[i] = uint8((pixel & mask) << bits.LeadingZeros32(mask) >> 24)
			}
			out[3] = 0xff
		}
	}
	return picture, nil
}

func (d *Display) colorMasks() []uint32 {
	for _, depth := range d.screen.AllowedDepths {
		for _, visual := range depth.Visuals {
			if visual.VisualId == d.screen.RootVisual {
				return []uint32{visual.RedMask, visual.GreenMask, visual.BlueMask}
			}
		}
	}
	return []uint32{0}
}

// AccessibilityBus returns the address that the display advertises for it, if any.
func (d *Display) AccessibilityBus() string { return string(d.property(d.screen.Root, "AT_SPI_BUS")) }

// HasManager reports whether a window manager runs.
func (d *Display) HasManager() bool { return d.number(d.screen.Root, "_NET_SUPPORTING_WM_CHECK") != 0 }

func (d *Display) atom(name string) xproto.Atom {
	if d.atoms[name] == 0 {
		if reply, err := xproto.InternAtom(d.conn, false, uint16(len(name)), name).Reply(); err == nil {
			d.atoms[name] = reply.Atom
		}
	}
	return d.atoms[name]
}

// property is empty for a window that has closed, as any may at any time.
func (d *Display) property(w xproto.Window, name string) []byte {
	reply, err := xproto.GetProperty(d.conn, false, w, d.atom(name), xproto.AtomAny, 0, 4096).Reply()
	if err != nil {
		return nil
	}
	return reply.Value
}

func (d *Display) numbers(w xproto.Window, name string) []uint32 {
	var numbers []uint32
	for data := d.property(w, name); len(data) >= 4; data = data[4:] {
		numbers = append(numbers, xgb.Get32(data))
	}
	return numbers
}

func (d *Display) number(w xproto.Window, name string) uint32 {
	return append(d.numbers(w, name), 0)[0]
}

// lists reports whether a property that is a list of atoms holds any of the named ones.
func (d *Display) lists(w xproto.Window, property string, names ...string) bool {
	atoms := d.numbers(w, property)
	return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(atoms, uint32(d.atom(name))) })
}
