package desktop

import (
	"image"
	"image/color"
	"image/draw"
	"strconv"

	"golang.org/x/image/font"
	"golang.org/x/image/font/inconsolata"
	"golang.org/x/image/math/fixed"
)

// Mark outlines each element on a picture and tags it with its index.
func Mark(picture draw.Image, elements []Element) {
	inks := []color.RGBA{{200, 0, 0, 255}, {0, 80, 200, 255}, {0, 115, 40, 255}, {140, 0, 170, 255}}
	ink := func(e Element) image.Image { return image.NewUniform(inks[e.Index%len(inks)]) }
	for _, e := range elements {
		b := e.Box
		for _, edge := range []image.Rectangle{
			image.Rect(b.Min.X, b.Min.Y, b.Max.X, b.Min.Y+1), image.Rect(b.Min.X, b.Max.Y-1, b.Max.X, b.Max.Y),
			image.Rect(b.Min.X, b.Min.Y, b.Min.X+1, b.Max.Y), image.Rect(b.Max.X-1, b.Min.Y, b.Max.X, b.Max.Y),
		} {
			draw.Draw(picture, edge, ink(e), image.Point{}, draw.Src)
		}
	}
	// Tags come last, so that no outline crosses one. Text starts on the left, so they go on the right.
	const digitWidth, height = 8, 12
	for _, e := range elements {
		box := e.Box.Intersect(picture.Bounds())
		number := strconv.Itoa(e.Index)
		if box.Empty() {
			continue
		}
		width := digitWidth*len(number) + 2
		corner := image.Pt(box.Max.X-width, box.Max.Y-height)
		if box.Dx() < 3*width && box.Dy() < 2*height { // inside, it would hide what it tags
			corner.Y = min(box.Max.Y-2, picture.Bounds().Max.Y-height)
		}
		tag := image.Rect(0, 0, width, height).Add(image.Pt(max(0, corner.X), max(0, corner.Y)))
		draw.Draw(picture, tag, ink(e), image.Point{}, draw.Src)
		pen := font.Drawer{Dst: picture, Src: image.White, Face: inconsolata.Bold8x16, Dot: fixed.P(tag.Min.X+1, tag.Max.Y-1)}
		pen.DrawString(number)
	}
}
