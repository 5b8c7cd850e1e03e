package main

import (
	"fmt"
	"image"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

// A user drives computer_use.
type user struct {
	*servetest.Client
	t *testing.T
}

func (u user) do(action string, given args) string {
	u.t.Helper()
	given["action"] = action
	return u.OK("computer_use", given)
}

// sees captures until the text is there.
func (u user) sees(text string) (capture string) {
	u.t.Helper()
	defer func() {
		if u.t.Failed() {
			u.t.Log(capture)
		}
	}()
	servetest.Eventually(u.t, "a capture shows "+text, func() bool {
		capture = u.do("capture", args{"mode": "ax"})
		return strings.Contains(capture, text)
	})
	return capture
}

// element waits for the element whose line starts so.
func (u user) element(line string) int {
	u.t.Helper()
	return index(u.t, u.sees(": "+line), line)
}

func (u user) click(line string) { u.t.Helper(); u.do("click", args{"element": u.element(line)}) }

func TestWritesAndSavesAFileThroughAnEditorsMenus(t *testing.T) {
	t.Parallel()
	servetest.Program(t, "mousepad")
	u := user{servetest.Start(t, server(), startDesktop(t, "1024x768x24")...), t}
	servetest.Contains(t, u.do("click", args{}), "captured full screen", "nothing was done")
	servetest.Contains(t, u.do("list_apps", args{}), "Mousepad")
	u.Fail("computer_use", args{"action": "open_app", "app": "mousepda"}, `did you mean "Mousepad"`)
	servetest.Contains(t, u.do("open_app", args{"app": "mousepad"}), `launched "mousepad"`)
	servetest.Contains(t, u.do("open_app", args{"app": "Text Editor"}), `focused "Text Editor"`)

	const text = "Crème brûlée, ÀÉß <&> \"Q\" ~|\n\tСъешь же ещё этих мягких булок, Ελληνικά, 日本語のテキスト, 한국어, עברית 🙂"
	field := u.element("text")
	u.do("set_value", args{"element": field, "value": "Über: "})
	u.do("key", args{"keys": "ctrl+End"})
	u.do("key", args{"keys": "capslock"})
	u.do("type", args{"element": field, "text": text})
	u.do("key", args{"keys": "Caps_Lock"})
	u.Fail("computer_use", args{"action": "close_app", "app": "mousepad"}, "still open")
	u.sees("save the changes")
	u.click(`push button "Cancel"`)

	u.click(`menu "File"`)
	saveAs := u.element(`menu item "Save As..."`)
	u.do("key", args{"keys": "esc"})
	u.Fail("computer_use", args{"action": "click", "element": saveAs}, "has gone or changed")
	u.click(`menu "Edit"`)
	u.sees(`"Paste"`)
	u.Fail("computer_use", args{"action": "click", "element": saveAs}, "not in the latest capture")
	u.do("key", args{"keys": "esc"})

	u.click(`menu "File"`)
	u.click(`menu item "Save As..."`)
	file := filepath.Join(t.TempDir(), "née.txt")
	u.do("set_value", args{"element": u.element(`text "Name:"`), "value": file})
	u.click(`push button "Save"`)
	u.sees("née.txt - Mousepad")
	servetest.Equal(t, servetest.Read(t, file), "Über: "+text)

	servetest.Contains(t, fieldsOf(t, u.Call(t.Context(), "computer_use", args{"action": "capture", "mode": "ax"})),
		`"label":"File","role":"menu"}`, `{"element_index":`, `"summary":"captured window (ax)`, `"value":"Über: Crème`)
	marked, plain := u.Call(t.Context(), "computer_use", args{"action": "capture"}), u.Call(t.Context(),
		"computer_use", args{"action": "capture", "mode": "vision"})
	servetest.Equal(t, []bool{hasMarks(pictureOf(t, marked)), hasMarks(pictureOf(t, plain))}, []bool{true, false})
	servetest.Equal(t, fieldsOf(t, marked), "null")
	servetest.Contains(t, u.do("capture", args{"max_elements": 2}), "more elements are not listed")
	servetest.Contains(t, u.do("close_app", args{"app": "mousepad"}), `closed "mousepad"`)
	u.Fail("computer_use", args{"action": "type", "text": "lost"}, "has closed")
}

func TestAFileDialogTakesATypedPath(t *testing.T) {
	t.Parallel()
	servetest.Program(t, "mousepad")
	files := servetest.Files{"letters/to ann.txt": "Dear Ann", "letters/to bob.txt": "Dear Bob", "lists/shopping.txt": "Eggs"}
	folder := servetest.Folder(t, files)
	u := user{servetest.Start(t, server(), startDesktop(t, "1024x768x24")...), t}
	u.do("open_app", args{"app": "mousepad"})
	for name, content := range files {
		menu := u.element(`menu "File"`)
		u.do("key", args{"keys": "ctrl+o"})
		servetest.Eventually(t, "the dialog opens", func() bool { return strings.Contains(u.do("list_apps", args{}), "Open File") })
		u.Fail("computer_use", args{"action": "click", "element": menu}, "Open File")
		servetest.Lacks(t, u.sees(`push button "Cancel"`), `menu "File"`)
		servetest.Lacks(t, u.do("capture", args{"mode": "ax", "app": "screen"}), `menu "File"`)
		servetest.Lacks(t, u.do("capture", args{"mode": "ax", "app": "mousepad"}), `menu "File"`)
		u.do("type", args{"text": filepath.Join(folder, name)})
		u.sees(fmt.Sprintf("value=%q", filepath.Join(folder, name)))
		u.do("key", args{"keys": "enter"})
		u.sees(fmt.Sprintf("value=%q", content))
	}
}

// Chromium's file dialog has no elements, so those of the browser's window must not pass for its own.
func TestTheBrowsersFileDialogHidesThePage(t *testing.T) {
	t.Parallel()
	file := filepath.Join(servetest.Folder(t, servetest.Files{"scans/receipt 12.txt": "paid"}), "scans/receipt 12.txt")
	site := serveSite(t, map[string]string{"/": `<input type=file onchange="files[0].text().then(log)"><button>Send</button>` + logged})
	u := user{servetest.Start(t, server(), append(startDesktop(t, "1024x768x24"), browserEnv(t)...)...), t}
	u.OK("browser_navigate", args{"url": site})
	send := u.element(`push button "Send"`)
	u.OK("browser_click", args{"ref": "@e1"})
	servetest.Eventually(t, "the dialog opens", func() bool { return strings.Contains(u.do("list_apps", args{}), "Open File") })
	u.Fail("computer_use", args{"action": "click", "element": send}, "Open File")
	servetest.Lacks(t, u.sees("Open File"), `"Send"`)
	u.do("type", args{"text": file})
	u.do("key", args{"keys": "alt+o"}) // Chromium makes Cancel the default button
	u.OK("browser_wait", args{"text": "Log: paid", "timeout": 30})
}

func hasMarks(picture image.Image) bool {
	for y := range picture.Bounds().Dy() {
		for x := range picture.Bounds().Dx() {
			if r, g, b, _ := picture.At(x, y).RGBA(); r>>8 == 140 && g == 0 && b>>8 == 170 {
				return true
			}
		}
	}
	return false
}

func TestEveryButtonArrivesWhereThePictureSays(t *testing.T) {
	t.Parallel()
	log := filepath.Join(t.TempDir(), "events")
	apps := servetest.Folder(t, servetest.Files{"applications/events.desktop": fmt.Sprintf(
		"[Desktop Entry]\nName=Events\nExec=sh -c \"exec %s -geometry 800x400+1000+200 -event button -event mouse -event keyboard >%s\" %%U\n",
		servetest.Program(t, "xev"),
		log,
	)})
	u := user{servetest.Start(t, server(), append(startDesktop(t, "3200x1200x16"), "XDG_DATA_HOME="+apps)...), t}
	u.do("open_app", args{"app": "events"})
	var read int
	arrives := func(pattern string) {
		t.Helper()
		servetest.Eventually(t, pattern+" arrives", func() bool {
			events, _ := os.ReadFile(log)
			match := regexp.MustCompile("(?s)" + pattern).FindIndex(events[read:])
			if match != nil {
				read += match[1]
			}
			return match != nil
		})
	}
	press := func(at string, state, button int) string {
		return fmt.Sprintf(`ButtonPress[^\n]*\n[^\n]*%s[^\n]*\n *state %#x, button %d,`, regexp.QuoteMeta(at), state, button)
	}
	for action, button := range map[string]int{"click": 1, "middle_click": 2, "right_click": 3} {
		u.do(action, args{"coordinate": []int{100, 200}})
		arrives(press(" (100,200)", 0, button))
	}
	u.do("double_click", args{"coordinate": []int{300, 90}, "button": "right", "modifiers": []string{"ctrl", "shift"}})
	arrives(press(" (300,90)", 5, 3) + ".*?" + press(" (300,90)", 5, 3))
	for direction, button := range map[string]int{"up": 4, "down": 5, "left": 6, "right": 7} {
		u.do("scroll", args{"direction": direction, "amount": 2})
		arrives(press(" (400,200)", 0, button) + ".*?" + press(" (400,200)", 0, button))
	}
	u.do("hover", args{"coordinate": []int{55, 66}})
	arrives(`MotionNotify[^\n]*\n[^\n]* \(55,66\)[^\n]*\n *state 0x0`)
	u.do("drag", args{"from_coordinate": []int{100, 100}, "to_coordinate": []int{700, 340}})
	arrives(press(" (100,100)", 0, 1) + `.*?\(400,220\)[^\n]*\n *state 0x100.*?ButtonRelease[^\n]*\n[^\n]* \(700,340\)`)
	u.do("key", args{"keys": "Ctrl + Shift + F5"})
	arrives(`state 0x5, keycode \d+ \(keysym 0xffc2, F5\)`)
	u.Fail("computer_use", args{"action": "click", "coordinate": []int{800, 10}}, "outside the latest capture")
	u.Fail("computer_use", args{"action": "drag", "from_coordinate": []int{1, 1}}, "to_coordinate")

	screen := pictureOf(t, u.Call(t.Context(), "computer_use", args{"action": "capture", "app": "screen"}))
	servetest.Equal(t, screen.Bounds().Size(), image.Pt(1600, 600))
	if r, g, b, _ := screen.At(700, 200).RGBA(); min(r, g, b) < 0xf000 {
		t.Errorf("xev's white window is %v in the picture", screen.At(700, 200))
	}
	u.do("click", args{"coordinate": []int{700, 200}})
	arrives(press("root:(1401,401)", 0, 1))
	servetest.Contains(t, u.do("key", args{"keys": "é", "capture_after": true}), "captured full screen", "key ok")
	arrives("eacute")
}

func TestTheDesktopToolWorksOnTheBrowsersPage(t *testing.T) {
	t.Parallel()
	site := serveSite(t, map[string]string{
		"/": `<title>Shared</title><label>City <input value="Oslo"></label><label><input type=checkbox> Express</label>`,
	})
	env := append(append(startDesktop(t, "1024x768x24"), browserEnv(t)...), "CUA_TEXT_ONLY=true")
	u := user{servetest.Start(t, server(), env...), t}
	const city = "Łódź, Санкт-Петербург, Θεσσαλονίκη, 東京都千代田区, Århus" // more symbols than there are spare keys
	u.OK("browser_navigate", args{"url": site})
	u.do("set_value", args{"element": u.element(`entry "City"`), "value": city})
	u.do("set_value", args{"element": u.element(`check box "Express"`), "value": "true"})
	servetest.Contains(t, u.OK("browser_snapshot", nil), `textbox "City" value="`+city+`"`, `checkbox "Express" checked`)
	for _, call := range []args{{"action": "capture", "mode": "vision"}, {"action": "key", "keys": "tab", "capture_after": true}} {
		servetest.Equal(t, pictureOf(t, u.Call(t.Context(), "computer_use", call)), nil)
	}
}
