package main

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/png"
	"slices"
	"strconv"
	"strings"

	"github.com/disintegration/imaging"

	"github.com/mcps/mcps/cua/internal/atspi"
	"github.com/mcps/mcps/cua/internal/desktop"
	"github.com/mcps/mcps/internal/picture"
	"github.com/mcps/mcps/internal/tool"
)

// maxLabel is how many characters of an element's label are shown.
const maxLabel = 120

// capture answers with a capture, after the outcome of any action before it.
func (c *cua) capture(ctx context.Context, s *desktop.Session, args computerArgs, outcome string) (tool.Content, error) {
	if c.TextOnly {
		args.Mode = "ax"
	}
	shot, err := s.Capture(ctx, args.App, args.RaiseWindow)
	if err != nil {
		return tool.Content{}, err
	}
	lines := []string{summarise(shot, args.Mode)}
	if outcome != "" {
		lines[0] += "; " + outcome
	}
	if len(shot.Others) > 0 {
		lines = append(lines, "Other windows: "+desktop.Names(shot.Others))
	}
	room := c.limit.Room() - tool.Size(lines)
	var listed []string
	for _, e := range shot.Elements[:min(max(args.MaxElements, 1), maxElements, len(shot.Elements))] {
		listed = append(listed, describe(e))
	}
	if listed = tool.Fit(listed, room*3/4); len(listed) > 0 {
		lines = slices.Concat(lines, []string{`Clickable elements (pass the number as "element"):`}, listed)
	} else if shot.Note == "" {
		shot.Note = "No elements are on offer here; use coordinates or keys."
	}
	if left := len(shot.Elements) - len(listed); left > 0 {
		lines = append(lines, fmt.Sprintf(`%d more elements are not listed; raise "max_elements", or scroll.`, left))
	}
	if args.Mode == "ax" && len(shot.Texts) > 0 {
		lines = append(lines, "Text: "+tool.Abbreviate(strings.Join(slices.Compact(shot.Texts), " | "), min(room/5, 4000)))
	}
	content := tool.Content{Text: strings.TrimSpace(strings.Join(append(lines, shot.Note), "\n"))}
	if args.Mode == "ax" {
		return content, nil
	}
	if args.Mode == "som" {
		desktop.Mark(shot.Picture, shot.Elements[:len(listed)])
	}
	content.Images, err = encode(shot.Picture)
	return content, err
}

func summarise(shot desktop.Capture, mode string) string {
	size := shot.Picture.Rect.Size()
	subject := "captured window " + desktop.Name(shot.Window)
	switch {
	case shot.Window.ID == 0:
		subject = "captured full screen"
	case mode == "ax":
		subject = "captured window (ax) " + desktop.Name(shot.Window)
	case mode == "vision" || len(shot.Elements) == 0:
		subject = "captured screen area of " + desktop.Name(shot.Window)
	}
	return fmt.Sprintf("%s, %d×%d", subject, size.X, size.Y)
}

func describe(e desktop.Element) string {
	label := "(no label)"
	if e.Name() != "" {
		label = strconv.Quote(tool.Abbreviate(e.Name(), maxLabel))
	}
	words := []string{fmt.Sprintf("  %d:", e.Index), e.Role, label}
	if e.Value != "" {
		words = append(words, "value="+strconv.Quote(e.Value))
	}
	for _, state := range []struct {
		holds bool
		word  string
	}{
		{e.Is(atspi.Checked | atspi.Pressed), "checked"}, {e.Is(atspi.Selected), "selected"}, {e.Is(atspi.Expanded), "expanded"},
		{e.Is(atspi.Focused) && e.TakesText(), "focused"}, {e.Disabled(), "disabled"},
	} {
		if state.holds {
			words = append(words, state.word)
		}
	}
	return strings.Join(words, " ")
}

// encode makes a PNG of at most desktop.MaxSide a side, or a JPEG where that would be too large for a model.
func encode(shot image.Image) ([]tool.Image, error) {
	var data bytes.Buffer
	if err := png.Encode(&data, imaging.Fit(shot, desktop.MaxSide, desktop.MaxSide, imaging.Linear)); err != nil {
		return nil, err
	}
	content, err := picture.Fit(data.Bytes())
	return content.Images, err
}
