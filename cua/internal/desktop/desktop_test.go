package desktop

import (
	"image"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/cua/internal/atspi"
	"github.com/mcps/mcps/cua/internal/x11"
	"github.com/mcps/mcps/internal/testing/servetest"
)

const editor = "[Desktop Entry]\nName = Pad\nName[de]=Block\nGenericName=Text Editor\nExec=\"/opt/my pad\" --new %U\n\n[Desktop " +
	"Action x]\nName=Other\nExec=other\n"

func TestInstalledApps(t *testing.T) {
	own := servetest.Folder(t, servetest.Files{"applications/gone.desktop": "[Desktop Entry]\nHidden=true\n"})
	system := servetest.Folder(t, servetest.Files{
		"applications/gone.desktop":      "[Desktop Entry]\nName=Gone\nExec=gone\n",
		"applications/pad.desktop":       "\ufeff" + strings.ReplaceAll(editor, "\n", "\r\n"),
		"applications/pad-setup.desktop": "[Desktop Entry]\nName=Text Editor Settings\nExec=pad --settings --all\n",
	})
	entries := Installed([]string{"XDG_DATA_HOME=" + own, "XDG_DATA_DIRS=" + system})
	servetest.Equal(t, len(entries), 2)
	for _, name := range []string{"PAD", "text editor"} {
		servetest.Equal(t, lookUp(entries, name)[0].Args, []string{"/opt/my pad", "--new"})
	}
}

func FuzzParseEntry(f *testing.F) {
	f.Add(editor)
	f.Fuzz(func(t *testing.T, text string) {
		if entry, ok := parseEntry(text); ok && (!entry.isCalled(entry.Name) || slices.Contains(entry.Args, "%U")) {
			t.Fatalf("%q gave %+v", text, entry)
		}
	})
}

func TestAPointOfThePictureMapsBackInsideItsPixel(t *testing.T) {
	servetest.Property(t, func(t *rapid.T) {
		side := rapid.IntRange(1, 8000).Draw(t, "side")
		screen, picture := image.Pt(side, side), image.Pt(min(side, MaxSide), min(side, MaxSide))
		p := image.Pt(rapid.IntRange(0, picture.X-1).Draw(t, "x"), 0)
		at := rescale(p, picture, screen)
		if !at.In(image.Rectangle{Max: screen}) || rescale(at, screen, picture) != p {
			t.Fatalf("%v of %v became %v of %v", p, picture, at, screen)
		}
	})
}

func TestAClickAvoidsWhatCoversAnElement(t *testing.T) {
	window := x11.Window{ID: 1, Bounds: image.Rect(0, 0, 400, 400)}
	dialog := x11.Window{ID: 2, Bounds: image.Rect(100, 100, 300, 300)}
	sc := scene{screen: window.Bounds, menus: []image.Rectangle{image.Rect(0, 0, 90, 90)}, windows: []x11.Window{dialog, window}}
	spot := func(w atspi.Widget) any {
		if at, ok := sc.spot(w, window); ok {
			return at
		}
		return nil
	}
	servetest.Equal(t, spot(atspi.Widget{Bounds: image.Rect(150, 150, 200, 200)}), nil)
	servetest.Equal(t, spot(atspi.Widget{Bounds: image.Rect(0, 0, 80, 20)}), nil)
	servetest.Equal(t, spot(atspi.Widget{Bounds: image.Rect(0, 0, 80, 20), Floating: true}), any(image.Pt(40, 10)))
	servetest.Equal(t, spot(atspi.Widget{Bounds: window.Bounds}), any(image.Pt(350, 50)))
}
