package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"image"
	"image/png"
	"slices"
	"strings"

	"github.com/disintegration/imaging"

	"github.com/mcps/mcps/cua/internal/desktop"
	"github.com/mcps/mcps/internal/document/picture"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/clip"
)

// maxText is how many characters of a window's labels a capture lists.
const maxText = 4000

// capture answers with a capture, after the outcome of any action before it.
func (c *cua) capture(ctx context.Context, s *desktop.Session, args computerArgs, outcome string) (tool.Content, error) {
	if c.TextOnly {
		args.Mode = "ax"
	}
	shot, err := s.Capture(ctx, args.App, args.RaiseWindow)
	if err != nil {
		return tool.Content{}, err
	}
	heading := []string{summarise(shot, args.Mode)}
	if outcome != "" {
		heading[0] += "; " + outcome
	}
	if len(shot.Others) > 0 {
		heading = append(heading, "Other windows: "+desktop.Names(shot.Others))
	}
	room := c.limit.Room() - tool.Size(heading)
	var listed []element
	for _, e := range shot.Elements[:min(max(args.MaxElements, 1), maxElements, len(shot.Elements))] {
		listed = append(listed, newElement(e))
	}
	listed = tool.Fit(listed, room-clip.Aside.Of(room))
	var notes []string
	if left := len(shot.Elements) - len(listed); left > 0 {
		notes = append(notes, fmt.Sprintf(`%d more elements are not listed; raise "max_elements", or scroll.`, left))
	}
	if args.Mode == "ax" && len(shot.Texts) > 0 {
		notes = append(notes, textNote(shot.Texts, min(clip.Aside.Of(room)-clip.NoteRoom, maxText)))
	}
	if shot.Note != "" || len(listed) == 0 {
		notes = append(notes, cmp.Or(shot.Note, "No elements are on offer here; use coordinates or keys."))
	}
	content := tool.Content{
		Text:   strings.Join(slices.Concat(heading, elementLines(listed), notes), "\n"),
		Fields: computerResult{Summary: strings.Join(slices.Concat(heading, notes), "\n"), Elements: listed},
	}
	if args.Mode == "ax" {
		return content, nil
	}
	if args.Mode == "som" {
		desktop.Mark(shot.Picture, shot.Elements[:len(listed)])
	}
	content.Images, err = encode(shot.Picture)
	return content, err
}

// textNote lists the texts of a window's labels, in at most about room characters.
func textNote(texts []string, room int) string {
	whole := strings.Join(slices.Compact(texts), " | ")
	shown := clip.Abbreviate(whole, max(room, 0))
	if shown != whole {
		shown += ` (cut; a capture in mode "vision" shows the rest)`
	}
	return "Text: " + shown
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

// encode makes a PNG of at most desktop.MaxSide a side, or a JPEG where that would be too large for a model.
func encode(shot image.Image) ([]tool.Image, error) {
	var data bytes.Buffer
	if err := png.Encode(&data, imaging.Fit(shot, desktop.MaxSide, desktop.MaxSide, imaging.Linear)); err != nil {
		return nil, err
	}
	content, err := picture.Fit(data.Bytes())
	return content.Images, err
}
