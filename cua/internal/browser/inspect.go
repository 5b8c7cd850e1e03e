package browser

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"github.com/mcps/mcps/cua/internal/devtools"
	"github.com/mcps/mcps/internal/text/clip"
)

// maxShotSide is the most of a page, in its own pixels, that one screenshot takes in either way.
const maxShotSide = 8000

// inspect gives work the current tab if that shows a web page, and leaves its refs as they are.
func (b *Browser) inspect(ctx context.Context, work func(context.Context, *chrome, *tab) error) error {
	return b.use(ctx, false, 0, func(ctx context.Context, c *chrome) error {
		t, err := c.usable()
		if err != nil {
			return err
		}
		ctx, stop := c.until(ctx, func() bool { return c.halted(t) })
		defer stop()
		_, err = c.read(ctx, t, View{Detail: TextOnly}) // for its refusal of local pages
		if err == nil {
			devtools.Send(t.session, page.BringToFront, cdp.Empty{})
			err = work(ctx, c, t)
		}
		if _, obstacle := c.usable(); errors.Is(err, errInterrupted) && obstacle != nil {
			return obstacle
		}
		return err
	})
}

// A Shot is a screenshot.
type Shot struct {
	PNG []byte
	// Size is what the picture has to be scaled to for its pixels to be those of points and boxes.
	Size image.Point
	Note string
}

// Screenshot takes a picture of an element, or else of the whole page, or else of the window.
func (b *Browser) Screenshot(ctx context.Context, ref Ref, whole bool) (shot Shot, err error) {
	err = b.inspect(ctx, func(ctx context.Context, _ *chrome, t *tab) error {
		area, err := t.area(ctx, ref, whole)
		if err != nil {
			return err
		}
		params := page.CaptureScreenshotParams{OptimizeForSpeed: new(true)}
		if ref != 0 || whole {
			if max(area.Width, area.Height) > maxShotSide {
				shot.Note = fmt.Sprintf(
					"It is %.0f×%.0f pixels, of which at most the first %d each way are shown.",
					area.Width,
					area.Height,
					maxShotSide,
				)
			}
			area.Width = min(area.Width, maxShotSide)
			area.Height = min(area.Height, maxShotSide)
			params.Clip = &area
			params.CaptureBeyondViewport = new(true)
		}
		size := point{area.Width, area.Height}
		size = size.times(zoom(size))
		shot.Size = image.Pt(max(int(math.Round(size.X)), 1), max(int(math.Round(size.Y)), 1))
		captured, err := devtools.Call(ctx, t.session, page.CaptureScreenshot, params)
		shot.PNG = captured.Data
		return err
	})
	return shot, err
}

// area returns the part of the page that a screenshot is of.
func (t *tab) area(ctx context.Context, ref Ref, whole bool) (page.Viewport, error) {
	e, err := t.elementOrPage(ctx, ref)
	if err != nil {
		return page.Viewport{}, err
	}
	if ref == 0 && !whole {
		size, err := run[point](ctx, e.frame, "windowSize")
		return page.Viewport{Width: size.X, Height: size.Y}, err
	}
	var corners [2]*point
	if ref != 0 {
		corners, err = ask[[2]*point](ctx, e, "corners")
		for i := 0; i < len(corners) && err == nil; i++ {
			corners[i], err = e.outward(ctx, corners[i], false)
		}
		if err != nil {
			return page.Viewport{}, err
		}
	}
	layout, err := devtools.Call(ctx, t.session, page.GetLayoutMetrics, cdp.Empty{})
	if err != nil {
		return page.Viewport{}, err
	}
	if ref == 0 {
		return page.Viewport{Width: layout.CSSContentSize.Width, Height: layout.CSSContentSize.Height, Scale: 1}, nil
	}
	corner := corners[0].plus(point{layout.CSSVisualViewport.PageX, layout.CSSVisualViewport.PageY})
	size := corners[1].minus(*corners[0])
	return page.Viewport{X: corner.X, Y: corner.Y, Width: size.X, Height: size.Y, Scale: 1}, nil
}

// Resize sets the size of the current tab's viewport.
func (b *Browser) Resize(ctx context.Context, width, height int) (Page, error) {
	return b.act(ctx, action{}, func(ctx context.Context, _ *chrome, t *tab) error {
		return devtools.Do(ctx, t.session, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{
			Width: int64(width), Height: int64(height),
		})
	})
}

// present is called on a script's result. It calls a function, as models often send one, and writes the value as JSON.
const present = `async function (most) {
	'use strict'
	const value = typeof this === 'function' ? await this() : await this
	const plain = (key, v) => v instanceof Element ? v.outerHTML : v instanceof Error || typeof v === 'bigint' ? String(v) :
		v instanceof Map || v instanceof Set || v instanceof NodeList || v instanceof HTMLCollection ? [...v] : v
	const text = typeof value === 'string' || value instanceof Element ? plain('', value) : JSON.stringify(value, plain) ?? 'undefined'
	return text.length > most ? text.slice(0, most).toWellFormed() + '… [cut: the result has ' + text.length + ' characters]' : text
}`

// Evaluate runs a script as the current page's own, and returns about most characters of its value, and any notes.
// What it requests goes through the guard, as all of the page's requests do.
func (b *Browser) Evaluate(ctx context.Context, script string, most int) (result string, notes []string, err error) {
	err = b.inspect(ctx, func(ctx context.Context, c *chrome, t *tab) error {
		late := fmt.Errorf("the script did not finish within half of CUA_BROWSER_TIMEOUT (%s)", c.Timeout)
		ctx, cancel := context.WithTimeoutCause(ctx, c.Timeout/2, late)
		defer cancel()
		result, err = t.evaluate(ctx, script, most)
		if errors.Is(err, late) { // a loop would keep the page frozen
			devtools.Send(t.session, runtime.TerminateExecution, cdp.Empty{})
		}
		if err == nil {
			notes = locked(c, c.takeNotes)
		}
		return err
	})
	return result, notes, err
}

func (t *tab) evaluate(ctx context.Context, script string, most int) (string, error) {
	const group = "evaluate"
	defer devtools.Send(t.session, runtime.ReleaseObjectGroup, runtime.ReleaseObjectGroupParams{ObjectGroup: group})
	// As in a console, a script may use await and declare a name again.
	reply, err := devtools.Call(ctx, t.session, runtime.Evaluate, runtime.EvaluateParams{
		Expression: script, ObjectGroup: group, ReplMode: new(true), AwaitPromise: new(true),
	})
	result, thrown := reply.Result, reply.ExceptionDetails
	if err == nil && thrown == nil && result.ObjectID != "" {
		var written runtime.CallFunctionOnResult
		written, err = devtools.Call(ctx, t.session, runtime.CallFunctionOn, runtime.CallFunctionOnParams{
			FunctionDeclaration: present, ObjectID: result.ObjectID, AwaitPromise: new(true),
			Arguments: []*runtime.CallArgument{{Value: fmt.Append(nil, most)}},
		})
		if err == nil && written.ExceptionDetails == nil {
			return describe(written.Result), nil
		}
		thrown = written.ExceptionDetails
	}
	switch {
	case replaced(err):
		return "", errors.New("the page was left before the script finished; browser_snapshot shows the new one")
	case err != nil:
		return "", err
	case thrown != nil:
		return "", fmt.Errorf("the script failed: %.1000s", describeException(thrown))
	}
	return clip.Middle(describe(result), most), nil
}
