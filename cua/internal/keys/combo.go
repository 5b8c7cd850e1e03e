// Package keys reads key combinations as models write them, and keeps the
// keyboard away from a few well-known accidents.
package keys

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Modifiers is a set of held keys. The bits are those of the DevTools protocol.
type Modifiers int

// The modifiers.
const (
	Alt Modifiers = 1 << iota
	Ctrl
	Super
	Shift
)

// A Key is one key, in the terms of X and of the DOM.
type Key struct {
	Name    string // as KeyboardEvent.key has it
	Keysym  uint32
	Virtual int64 // the Windows key code, which pages read as keyCode
	Text    string
}

// A Combo is a key and the modifiers around it. Modifiers alone have the zero Key.
type Combo struct {
	Modifiers Modifiers
	Key       Key
}

// Parse reads "ctrl+shift+t", "ctrl-s" or `["ctrl","s"]`.
func Parse(text string) (Combo, error) {
	var combo Combo
	names := split(text)
	for _, name := range names {
		if held, ok := modifier(name); ok {
			combo.Modifiers |= held
			continue
		}
		if len(names) > 1 {
			name = strings.ToLower(name) // ctrl+S does not mean shift
		}
		key, ok := named(name)
		switch {
		case !ok:
			return Combo{}, fmt.Errorf("unknown key %.40q; use one character, enter, tab, escape, space, backspace, delete, insert, "+
				"up, down, left, right, home, end, pageup, pagedown or f1 to f12, after any of ctrl+, shift+, alt+ and super+", name)
		case combo.Key != Key{}:
			return Combo{}, fmt.Errorf("%.40q names two keys; press one at a time, with its modifiers", text)
		}
		combo.Key = key
	}
	if combo == (Combo{}) {
		return Combo{}, errors.New("no key was named; give one such as enter or ctrl+s")
	}
	return combo, nil
}

// ParseModifiers reads a list of modifiers.
func ParseModifiers(names []string) (Modifiers, error) {
	var all Modifiers
	for _, item := range names {
		for _, name := range split(item) {
			held, ok := modifier(name)
			if !ok {
				return 0, fmt.Errorf("unknown modifier %.40q; use ctrl, shift, alt or super", name)
			}
			all |= held
		}
	}
	return all, nil
}

func split(text string) []string {
	var names []string
	if json.Unmarshal([]byte(text), &names) == nil {
		return names
	}
	if text != " " {
		text = strings.TrimSpace(text)
	}
	for {
		i := strings.IndexAny(text, "+- ")
		if i <= 0 {
			return append(names, text)
		}
		if _, ok := modifier(text[:i]); !ok && !strings.Contains(text, "+") {
			return append(names, text) // page-down
		}
		names = append(names, text[:i])
		text = strings.TrimSpace(text[i:])
		if len(text) > 1 && strings.ContainsAny(text[:1], "+-") {
			text = strings.TrimSpace(text[1:])
		}
	}
}

func modifier(name string) (Modifiers, bool) {
	switch strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(name), "_l"), "_r") {
	case "ctrl", "control":
		return Ctrl, true
	case "alt", "option":
		return Alt, true
	case "shift":
		return Shift, true
	case "super", "win", "windows", "meta", "cmd", "command":
		return Super, true
	case "fn": // a keyboard keeps it to itself
		return 0, true
	}
	return 0, false
}

// Char returns the key that types r.
func Char(r rune) Key {
	key := Key{Name: string(r), Keysym: uint32(r), Text: string(r)}
	switch {
	case r == '\n' || r == '\r':
		return Key{"Enter", 0xff0d, 13, "\n"}
	case r == '\t':
		return Key{"Tab", 0xff09, 9, "\t"}
	case r > unicode.MaxLatin1:
		key.Keysym |= 0x01000000
	case r < utf8.RuneSelf && (r == ' ' || unicode.IsLetter(r) || unicode.IsDigit(r)):
		key.Virtual = int64(unicode.ToUpper(r))
	}
	return key
}

func named(name string) (Key, bool) {
	if r, size := utf8.DecodeRuneInString(name); size == len(name) && r != utf8.RuneError {
		return Char(r), typable(r)
	}
	name = strings.TrimPrefix(strings.NewReplacer("_", "", "-", "", " ", "").Replace(strings.ToLower(name)), "arrow")
	if n, err := strconv.Atoi(strings.TrimPrefix(name, "f")); err == nil && name[0] == 'f' && n >= 1 && n <= 24 {
		return Key{Name: "F" + strconv.Itoa(n), Keysym: 0xffbd + uint32(n), Virtual: 111 + int64(n)}, true
	}
	for names, key := range map[string]Key{
		"enter return kpenter": Char('\n'),
		"tab":                  Char('\t'),
		"space spacebar":       Char(' '),
		"plus":                 Char('+'),
		"minus":                Char('-'),
		"equal":                Char('='),
		"comma":                Char(','),
		"period":               Char('.'),
		"slash":                Char('/'),
		"backspace":            {"Backspace", 0xff08, 8, ""},
		"escape esc":           {"Escape", 0xff1b, 27, ""},
		"delete del":           {"Delete", 0xffff, 46, ""},
		"insert ins":           {"Insert", 0xff63, 45, ""},
		"home":                 {"Home", 0xff50, 36, ""},
		"left":                 {"ArrowLeft", 0xff51, 37, ""},
		"up":                   {"ArrowUp", 0xff52, 38, ""},
		"right":                {"ArrowRight", 0xff53, 39, ""},
		"down":                 {"ArrowDown", 0xff54, 40, ""},
		"pageup pgup":          {"PageUp", 0xff55, 33, ""},
		"pagedown pgdn":        {"PageDown", 0xff56, 34, ""},
		"end":                  {"End", 0xff57, 35, ""},
		"menu contextmenu":     {"ContextMenu", 0xff67, 93, ""},
		"capslock":             {"CapsLock", 0xffe5, 20, ""},
	} {
		if strings.Contains(" "+names+" ", " "+name+" ") {
			return key, true
		}
	}
	return Key{}, false
}

func typable(r rune) bool { return !unicode.IsControl(r) || r == '\n' || r == '\r' || r == '\t' }
