package browser

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/chromedp/cdproto/input"
)

// maxSliderKeys is how many steps a slider is moved by its keys. For more, its track is clicked first.
const maxSliderKeys = 40

type slider struct {
	Now, Min, Max float64
	Focused       bool // or keys would go to something else
}

// slide sets a slider that the page has drawn itself. Its keys are tried first, since they never pass the value.
func (t *tab) slide(ctx context.Context, e element, text string) error {
	s, err := ask[slider](ctx, e, "sliderAt")
	if err != nil {
		return err
	}
	want, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || want < s.Min || want > s.Max || math.IsNaN(want) {
		return fmt.Errorf("%s is a slider, which takes a number from %g to %g", e.name, s.Min, s.Max)
	}
	s, err = t.stepSlider(ctx, e, s, want)
	if err == nil && s.Now != want {
		s, err = t.clickTrack(ctx, e, s, want)
	}
	if err == nil {
		s, err = t.stepSlider(ctx, e, s, want)
	}
	if err == nil && s.Now != want {
		return partialError{fmt.Errorf("%s could not be set to %g, and is now at %g", e.name, want, s.Now)}
	}
	return err
}

func (t *tab) stepSlider(ctx context.Context, e element, s slider, want float64) (slider, error) {
	for s.Focused && s.Now != want {
		key := "ArrowRight"
		if want < s.Now {
			key = "ArrowLeft"
		}
		if err := pressNamed(ctx, t.session, key); err != nil {
			return s, err
		}
		e.awaitDrawing(ctx)
		moved, err := ask[slider](ctx, e, "sliderAt")
		left := math.Abs(want - moved.Now)
		if err != nil || left >= math.Abs(want-s.Now) || left > maxSliderKeys*math.Abs(moved.Now-s.Now) {
			return moved, err
		}
		s = moved
	}
	return s, nil
}

func (t *tab) clickTrack(ctx context.Context, e element, s slider, want float64) (slider, error) {
	at, err := ask[*point](ctx, e, "trackPoint", (want-s.Min)/(s.Max-s.Min))
	if err == nil {
		at, err = e.outward(ctx, at, true)
	}
	if err != nil || at == nil {
		return s, err
	}
	err = mouse{session: t.session}.send(ctx, *at, moved(), pressed(input.MouseButtonLeft, 1), released(input.MouseButtonLeft, 1))
	if err != nil {
		return s, err
	}
	e.awaitDrawing(ctx)
	return ask[slider](ctx, e, "sliderAt")
}
