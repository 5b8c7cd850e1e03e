// Package picture makes an image file into one that models take.
package picture

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"

	"github.com/disintegration/imaging"
	_ "golang.org/x/image/webp" // imaging registers the other formats

	"github.com/mcps/mcps/internal/mcp/tool"
)

const (
	// maxSide and maxBytes are what the strictest model APIs accept: 2,000 pixels, and 5 MB as base64.
	maxSide  = 2000
	maxBytes = 3_500_000
	// maxPixels bounds the memory that decoding takes.
	maxPixels = 64_000_000
)

// ErrFormat is for data that is no picture of a known kind.
var ErrFormat = errors.New("it is not a PNG, JPEG, GIF, WebP, BMP or TIFF picture")

// Fit returns the picture as it is if models take it so, and otherwise scaled
// down or converted. The text says which.
func Fit(data []byte) (tool.Content, error) {
	config, format, err := image.DecodeConfig(bytes.NewReader(data))
	switch {
	case errors.Is(err, image.ErrFormat):
		return tool.Content{}, ErrFormat
	case err != nil:
		return tool.Content{}, fmt.Errorf("it is damaged: %w", err)
	case int64(config.Width)*int64(config.Height) > maxPixels:
		return tool.Content{}, fmt.Errorf("it has %d×%d pixels, and the limit is %d million", config.Width, config.Height, maxPixels/1_000_000)
	}
	// Decoding even one that could pass as it is finds damage, for which an API would refuse the whole conversation.
	decoded, err := imaging.Decode(bytes.NewReader(data), imaging.AutoOrientation(true))
	if err != nil {
		return tool.Content{}, fmt.Errorf("it is damaged, or an animated WebP: %w", err)
	}
	size := decoded.Bounds().Size()
	text := fmt.Sprintf("%s, %d×%d pixels", format, size.X, size.Y)
	if format == "bmp" || format == "tiff" || max(size.X, size.Y) > maxSide || len(data) > maxBytes {
		scaled := imaging.Fit(decoded, maxSide, maxSide, imaging.Linear)
		if shown := scaled.Bounds().Size(); shown != size {
			text += fmt.Sprintf(", shown at %d×%d", shown.X, shown.Y)
		}
		data, format, err = encode(scaled, format == "jpeg")
		if err != nil {
			return tool.Content{}, err
		}
	}
	return tool.Content{Text: text, Images: []tool.Image{{MIMEType: "image/" + format, Data: data}}}, nil
}

// encode prefers PNG, which keeps text sharp, unless the picture is a photograph or too large so.
func encode(picture *image.NRGBA, photograph bool) (data []byte, format string, err error) {
	var out bytes.Buffer
	if !photograph {
		if err := imaging.Encode(&out, picture, imaging.PNG); err != nil || out.Len() <= maxBytes {
			return out.Bytes(), "png", err
		}
		out.Reset()
		picture = imaging.Overlay(imaging.New(picture.Rect.Dx(), picture.Rect.Dy(), color.White), picture, image.Point{}, 1)
	}
	err = imaging.Encode(&out, picture, imaging.JPEG, imaging.JPEGQuality(80))
	return out.Bytes(), "jpeg", err
}
