package picture

import (
	"bytes"
	"image"
	"image/color"
	"testing"

	"github.com/disintegration/imaging"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func file(t *testing.T, width, height int, format imaging.Format) []byte {
	t.Helper()
	var out bytes.Buffer
	servetest.Must(t, imaging.Encode(&out, imaging.New(width, height, color.Black), format))
	return out.Bytes()
}

func TestFit(t *testing.T) {
	for _, c := range []struct {
		data       []byte
		text, mime string
		width      int
	}{
		{file(t, 30, 20, imaging.GIF), "gif, 30×20 pixels", "image/gif", 30},
		{file(t, 30, 20, imaging.BMP), "bmp, 30×20 pixels", "image/png", 30},
		{file(t, 4000, 100, imaging.JPEG), "jpeg, 4000×100 pixels, shown at 2000×50", "image/jpeg", 2000},
	} {
		content, err := Fit(c.data)
		servetest.Must(t, err)
		config, format, err := image.DecodeConfig(bytes.NewReader(content.Images[0].Data))
		servetest.Must(t, err)
		got := []any{content.Text, content.Images[0].MIMEType, "image/" + format, config.Width}
		servetest.Equal(t, got, []any{c.text, c.mime, c.mime, c.width})
	}
}

func TestRefusals(t *testing.T) {
	whole := file(t, 300, 200, imaging.PNG)
	for want, data := range map[string][]byte{
		"not a PNG": []byte("<svg/>"), "damaged": whole[:len(whole)/2], "limit is 64 million": []byte("GIF89a\xff\xff\xff\xff\x00\x00\x00"),
	} {
		_, err := Fit(data)
		if err == nil {
			t.Fatalf("no error where %q was due", want)
		}
		servetest.Contains(t, err.Error(), want)
	}
}
