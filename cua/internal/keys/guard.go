package keys

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"
)

const (
	// MaxText is the most characters that one call may type.
	MaxText = 20_000
	// memory is how many bytes of earlier typing a Guard keeps.
	memory = 2000
)

// A Guard refuses keys that end a session and text that runs a destructive
// command. It remembers the line being typed, so that a command is caught even
// when it comes in pieces or key by key. It is safe for concurrent use.
type Guard struct {
	patterns map[string]*regexp.Regexp

	mu    sync.Mutex
	typed string
}

// NewGuard returns a Guard with nothing typed yet.
func NewGuard() *Guard {
	const options = `[ \t]+(-\S+[ \t]+)*` // a gap, with any other options in it
	return &Guard{patterns: map[string]*regexp.Regexp{
		"a download piped to a shell": regexp.MustCompile(`(?i)\b(curl|wget)\b.*\|\s*(sudo\s+(-\S+\s+)*)?(\S*/)?(ba|z|da)?sh\b`),
		"sudo rm -r or -f":            regexp.MustCompile(`(?i)\bsudo[ \t]+rm` + options + `(-[a-z]*[rf]|--recursive|--force)`),
		"rm -rf /": regexp.MustCompile(
			`(?i)\brm` + options + `-(-recursive|[a-z]*r[a-z]*)` + options + `/\*?($|[\s;&|])`,
		),
		"a fork bomb": regexp.MustCompile(`:\s*\(\s*\)\s*\{\s*:\s*\|\s*:\s*&\s*\}`),
	}}
}

// Type admits text that is added at the cursor.
func (g *Guard) Type(text string) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.admit(g.typed, text)
}

// Fill admits text that replaces a field's content.
func (g *Guard) Fill(text string) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.admit("", text)
}

// Press admits a key combination.
func (g *Guard) Press(c Combo) error {
	if err := c.check(); err != nil {
		return err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	switch {
	case c.Modifiers == Ctrl && (c.Key.Name == "c" || c.Key.Name == "u"): // a shell drops the line
		g.typed = ""
	case c.Key.Name == "Backspace":
		_, size := utf8.DecodeLastRuneInString(g.typed)
		g.typed = g.typed[:len(g.typed)-size]
	case c.Modifiers&^Shift == 0 && c.Key.Text != "":
		return g.admit(g.typed, c.Text())
	}
	return nil
}

func (g *Guard) admit(before, text string) error {
	if n := utf8.RuneCountInString(text); n > MaxText {
		return fmt.Errorf("the text has %d characters, and one call types at most %d; send it in parts", n, MaxText)
	}
	if i := strings.IndexFunc(text, func(r rune) bool { return !typable(r) }); i >= 0 {
		return fmt.Errorf("the text holds the control character %.1q; press keys such as backspace and escape by name", text[i:])
	}
	whole := strings.NewReplacer("\\\r\n", "", "\\\n", "", "\r", "\n").Replace(before + text)
	for name, pattern := range g.patterns {
		if pattern.MatchString(whole) || pattern.MatchString(text) {
			return fmt.Errorf("blocked pattern in typed text: %s; nothing was typed", name)
		}
	}
	g.typed = whole[max(0, len(whole)-memory):]
	return nil
}

// Text is what the combination types, with shift as on a US keyboard.
func (c Combo) Text() string {
	const plain, shifted = "`1234567890-=[]\\;',./", `~!@#$%^&*()_+{}|:"<>?`
	switch i := strings.Index(plain, c.Key.Text); {
	case c.Modifiers&^Shift != 0 || c.Key.Text == "":
		return ""
	case c.Modifiers == 0:
		return c.Key.Text
	case i >= 0:
		return shifted[i : i+1]
	}
	return strings.ToUpper(c.Key.Text)
}

func (c Combo) check() error {
	holds := func(m Modifiers) bool { return c.Modifiers&m == m }
	var blocked bool
	switch key := strings.ToLower(c.Key.Name); key {
	case "backspace":
		blocked = holds(Super|Shift) || holds(Super|Alt) || holds(Ctrl|Alt)
	case "q":
		blocked = holds(Super|Ctrl) || holds(Super|Shift)
	case "l":
		blocked = holds(Super) || holds(Ctrl|Alt)
	case "delete":
		blocked = holds(Ctrl | Alt)
	case "tab":
		if holds(Alt) || holds(Super) {
			return errors.New("blocked key combo: switch windows with the focus_app action")
		}
	default: // ctrl+alt with a function key leaves X for a console
		blocked = key == "f4" && holds(Alt) || len(key) > 1 && key[0] == 'f' && holds(Ctrl|Alt)
	}
	if blocked {
		return errors.New("blocked key combo: it could lock or end the session, or lose work; close a window with the close_app action")
	}
	return nil
}
