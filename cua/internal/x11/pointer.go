package x11

import (
	"image"
	"time"

	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"
)

// A Button is a mouse button. X counts each way of the wheel as one.
type Button byte

// The buttons.
const (
	Left Button = iota + 1
	Middle
	Right
	WheelUp
	WheelDown
	WheelLeft
	WheelRight
)

const (
	dragSteps = 12
	// inputDelay lets an app notice where the pointer is before the next thing happens.
	inputDelay = 15 * time.Millisecond
)

// Click presses a button some times at a point.
func (d *Display) Click(at image.Point, button Button, times int) {
	d.move(at)
	for range times {
		d.fake(xproto.ButtonPress, byte(button))
		d.fake(xproto.ButtonRelease, byte(button))
	}
}

// Drag moves the pointer with a button held, in steps, as toolkits need to see a drag.
func (d *Display) Drag(from, to image.Point, button Button) {
	d.move(from)
	d.fake(xproto.ButtonPress, byte(button))
	for step := range dragSteps + 1 {
		d.move(from.Add(to.Sub(from).Mul(step).Div(dragSteps)))
	}
	time.Sleep(fallbackWait) // a drop target has to agree first
	d.fake(xproto.ButtonRelease, byte(button))
}

func (d *Display) move(to image.Point) {
	xtest.FakeInput(d.conn, xproto.MotionNotify, 0, 0, d.screen.Root, int16(to.X), int16(to.Y), 0)
	time.Sleep(inputDelay)
}

func (d *Display) fake(event, detail byte) {
	xtest.FakeInput(d.conn, event, detail, 0, d.screen.Root, 0, 0, 0)
}
