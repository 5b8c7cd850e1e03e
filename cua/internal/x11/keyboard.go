package x11

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jezek/xgb/xproto"

	"github.com/mcps/mcps/cua/internal/keys"
)

const (
	shiftKeysym    = 0xffe1
	capsLockKeysym = 0xffe5
	// burst is how many keys an app gets before it has to catch up.
	burst       = 100
	catchUpTime = 10 * time.Second
	// frameTime is a few frames of an app's drawing.
	frameTime = 50 * time.Millisecond
)

// A keymap is the keyboard's layout. Its unused keys are lent to the symbols that it lacks.
type keymap struct {
	*Display
	rows  [][]xproto.Keysym // by key, from MinKeycode
	spare []int
	lent  []xproto.Keysym // to the first spare keys
}

type stroke struct {
	row     int
	shifted bool
}

func (d *Display) keymap() (*keymap, error) {
	reply, err := xproto.GetKeyboardMapping(d.conn, d.setup.MinKeycode, byte(d.setup.MaxKeycode-d.setup.MinKeycode+1)).Reply()
	if err != nil {
		return nil, fmt.Errorf("cannot read the keyboard's layout: %w", err)
	}
	m := &keymap{Display: d, rows: slices.Collect(slices.Chunk(reply.Keysyms, int(reply.KeysymsPerKeycode)))}
	for i, row := range m.rows {
		if i > 0 && slices.Max(row) == 0 { // Chromium takes the first key for no key
			m.spare = append(m.spare, i)
		}
	}
	return m, nil
}

// find looks for a symbol. With anyLayout it passes over a key whose meaning depends on the active layout.
func (m *keymap) find(symbol xproto.Keysym, anyLayout bool) (stroke, bool) {
	for level := range 2 {
		for i, row := range m.rows {
			if row[level] == symbol && (!anyLayout || len(row) < 4 || row[level+2] == 0 || row[level+2] == symbol) {
				return stroke{i, level == 1}, true
			}
		}
	}
	return stroke{}, false
}

// borrow finds a symbol or lends it a key, unless none is left.
func (m *keymap) borrow(symbol xproto.Keysym, anyLayout bool) (stroke, bool) {
	if s, ok := m.find(symbol, anyLayout); ok {
		return s, true
	}
	if !slices.Contains(m.lent, symbol) {
		if len(m.lent) == len(m.spare) {
			return stroke{}, false
		}
		m.lent = append(m.lent, symbol)
	}
	return stroke{row: m.spare[slices.Index(m.lent, symbol)]}, true
}

// publish sends the loans in one request, because each keeps a window manager busy.
func (m *keymap) publish() {
	first := m.spare[0]
	last := m.spare[len(m.spare)-1]
	width := len(m.rows[0])
	symbols := slices.Concat(m.rows[first : last+1]...)
	for i, symbol := range m.lent {
		copy(symbols[(m.spare[i]-first)*width:], []xproto.Keysym{symbol, symbol})
	}
	xproto.ChangeKeyboardMapping(m.conn, byte(last-first+1), m.setup.MinKeycode+xproto.Keycode(first), byte(width), symbols)
}

func (m *keymap) key(event byte, row int) { m.fake(event, byte(m.setup.MinKeycode)+byte(row)) }

func (m *keymap) tap(s stroke) {
	if shift, ok := m.find(shiftKeysym, false); ok && s.shifted {
		m.key(xproto.KeyPress, shift.row)
		defer m.key(xproto.KeyRelease, shift.row)
	}
	m.key(xproto.KeyPress, s.row)
	m.key(xproto.KeyRelease, s.row)
}

// pressAll presses the symbols in turn. An app looks a key up only when it gets
// to it, so a lent key keeps its symbol until the app has caught up.
func (m *keymap) pressAll(ctx context.Context, symbols []xproto.Keysym, anyLayout bool) error {
	var changed bool
	defer func() {
		m.lent = nil
		if changed {
			m.publish()
		}
	}()
	for done := 0; done < len(symbols); {
		m.lent = nil
		var strokes []stroke
		for _, symbol := range symbols[done:min(done+burst, len(symbols))] {
			s, ok := m.borrow(symbol, anyLayout)
			if !ok {
				break
			}
			strokes = append(strokes, s)
		}
		if len(strokes) == 0 {
			return errors.New("the keyboard's layout lacks a character and has no free key for it; use set_value")
		}
		if len(m.lent) > 0 {
			changed = true
			m.publish()
			// Chromium hears of the change on a second connection, which may lag behind the keys.
			m.Settle(ctx)
			time.Sleep(inputDelay)
			m.Settle(ctx)
		}
		for i, s := range strokes {
			m.tap(s)
			// A first key may open the field for the rest, as in a file dialog, and GTK drops keys until it has drawn that.
			if done+i == 0 && len(symbols) > 1 {
				m.awaitDrawing(ctx)
			}
		}
		done += len(strokes)
		if (changed || done < len(symbols)) && !m.settle(ctx, catchUpTime) {
			return fmt.Errorf(
				"the app stopped responding after %d of %d characters were sent; capture to see what arrived",
				done,
				len(symbols),
			)
		}
	}
	return nil
}

// awaitDrawing gives the active app time to read its input and to draw what follows from it.
func (d *Display) awaitDrawing(ctx context.Context) {
	d.Settle(ctx)
	for range 2 { // a ping is answered ahead of any drawing that is due
		time.Sleep(frameTime)
		d.Settle(ctx)
	}
}

// Type types text in any script.
func (d *Display) Type(ctx context.Context, text string) error {
	m, err := d.keymap()
	if err != nil {
		return err
	}
	state, err := xproto.QueryPointer(d.conn, d.screen.Root).Reply()
	if capsLock, ok := m.find(capsLockKeysym, false); ok && err == nil && state.Mask&xproto.ModMaskLock != 0 {
		m.tap(capsLock)
		defer m.tap(capsLock)
	}
	var symbols []xproto.Keysym
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		symbols = append(symbols, xproto.Keysym(keys.Char(r).Keysym))
	}
	return m.pressAll(ctx, symbols, true)
}

// Press presses a key combination.
func (d *Display) Press(ctx context.Context, combo keys.Combo) error {
	m, err := d.keymap()
	if err != nil {
		return err
	}
	defer m.hold(combo.Modifiers)()
	if combo.Key.Keysym == 0 {
		return nil
	}
	return m.pressAll(ctx, []xproto.Keysym{xproto.Keysym(combo.Key.Keysym)}, combo.Text() != "")
}

// Holding does something with modifiers held down.
func (d *Display) Holding(held keys.Modifiers, do func()) error {
	m, err := d.keymap()
	if err != nil {
		return err
	}
	defer m.hold(held)()
	do()
	return nil
}

func (m *keymap) hold(held keys.Modifiers) (release func()) {
	var down []int
	for bit, symbol := range []xproto.Keysym{0xffe9, 0xffe3, 0xffeb, shiftKeysym} { // in the order of keys.Modifiers
		if s, ok := m.find(symbol, false); ok && held&(1<<bit) != 0 {
			m.key(xproto.KeyPress, s.row)
			down = append(down, s.row)
		}
	}
	return func() {
		for _, row := range slices.Backward(down) {
			m.key(xproto.KeyRelease, row)
		}
	}
}
