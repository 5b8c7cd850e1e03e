package terminal

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/vt"
)

// MaxKeys is the most keys that may be pressed at once.
const MaxKeys = 100

// A Key is one press of a key, with its modifiers.
type Key struct{ event vt.KeyPressEvent }

// Text returns the character that the key types. Any key that moves or edits is given as Escape.
func (k Key) Text() string {
	switch e := k.event; {
	case e.Mod == 0 && e.Code == vt.KeyEnter:
		return "\n"
	case e.Mod == 0 && e.Text != "":
		return e.Text
	case e.Mod == vt.ModCtrl && (e.Code == 'c' || e.Code == 'd'):
		return string(e.Code - 'a' + 1)
	}
	return "\x1b"
}

func (k Key) isEscape() bool { return k.event.Code == vt.KeyEscape }

// ParseKeys reads names such as Enter, Up, F5, ctrl+c, C-c, ^C, alt+x or q. An item may hold several, between spaces or commas.
func ParseKeys(items []string) ([]Key, error) {
	var keys []Key
	for i, item := range items {
		names := []string{item}
		if _, whole := parseKey(item); !whole {
			names = strings.FieldsFunc(item, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
		}
		for _, name := range names {
			key, ok := parseKey(name)
			if !ok {
				// The name is not repeated, since it may be a password in the wrong argument.
				return nil, fmt.Errorf("item %d is no key; give one character, Enter, Tab, Escape, Space, Backspace, Delete, Insert, "+
					`Up, Down, Left, Right, Home, End, PageUp, PageDown, F1 to F12, or a form like ctrl+c. Words go in "text"`, i+1)
			}
			keys = append(keys, key)
		}
	}
	if len(keys) > MaxKeys {
		return nil, errors.New("at most " + strconv.Itoa(MaxKeys) + " may be pressed at once")
	}
	return keys, nil
}

func parseKey(name string) (Key, bool) {
	modifiers, name := cutModifiers(name)
	code, ok := keyCode(name)
	if !ok {
		return Key{}, false
	}
	event := vt.KeyPressEvent{Code: code, Mod: modifiers}
	if code > unicode.MaxRune || !unicode.IsPrint(code) {
		return Key{event}, true
	}
	if modifiers&vt.ModCtrl != 0 {
		event.Code = unicode.ToLower(code)
		return Key{event}, strings.ContainsRune(`abcdefghijklmnopqrstuvwxyz []\^_`, event.Code)
	}
	if modifiers&vt.ModShift != 0 {
		event.Code = unicode.ToUpper(code)
		event.Mod &^= vt.ModShift
	}
	event.Text = string(event.Code)
	return Key{event}, true
}

func cutModifiers(name string) (modifiers vt.KeyMod, rest string) {
	if len(name) == 2 && name[0] == '^' {
		return vt.ModCtrl, name[1:]
	}
	known := map[string]vt.KeyMod{
		"ctrl": vt.ModCtrl, "control": vt.ModCtrl, "c": vt.ModCtrl, "alt": vt.ModAlt, "meta": vt.ModAlt, "m": vt.ModAlt, "shift": vt.ModShift,
	}
	for {
		end := strings.IndexAny(name, "+-")
		if end < 0 || end == len(name)-1 || known[strings.ToLower(name[:end])] == 0 {
			return modifiers, name
		}
		modifiers |= known[strings.ToLower(name[:end])]
		name = name[end+1:]
	}
}

func keyCode(name string) (rune, bool) {
	if name == "\n" {
		return vt.KeyEnter, true
	}
	if r, size := utf8.DecodeRuneInString(name); size == len(name) && unicode.IsPrint(r) {
		return r, name != ""
	}
	plain := strings.NewReplacer("_", "", "-", "", " ", "", "arrow", "", "<", "", ">", "").Replace(strings.ToLower(name))
	if digits, ok := strings.CutPrefix(plain, "f"); ok {
		number, err := strconv.Atoi(digits)
		return vt.KeyF1 + rune(number-1), err == nil && number >= 1 && number <= 12
	}
	code, ok := map[string]rune{
		"enter": vt.KeyEnter, "return": vt.KeyEnter, "tab": vt.KeyTab, "escape": vt.KeyEscape, "esc": vt.KeyEscape, "space": vt.KeySpace,
		"backspace": vt.KeyBackspace, "delete": vt.KeyDelete, "del": vt.KeyDelete, "insert": vt.KeyInsert,
		"up": vt.KeyUp, "down": vt.KeyDown, "left": vt.KeyLeft, "right": vt.KeyRight, "home": vt.KeyHome, "end": vt.KeyEnd,
		"pageup": vt.KeyPgUp, "pgup": vt.KeyPgUp, "pagedown": vt.KeyPgDown, "pgdn": vt.KeyPgDown,
	}[plain]
	return code, ok
}
