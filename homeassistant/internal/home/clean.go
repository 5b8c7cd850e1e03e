package home

import (
	"regexp"
	"slices"
	"strings"

	"github.com/mcps/mcps/homeassistant/internal/access"
	"github.com/mcps/mcps/internal/text/clip"
)

// Clean copies a JSON value without camera tokens, without whatever names a hidden entity, and with times in the home's zone.
func (v *View) Clean(value any) any {
	switch value := value.(type) {
	case map[string]any:
		cleaned := make(map[string]any, len(value))
		for key, item := range value {
			if !holdsToken(key, item) && !v.Withholds(key) && !v.Withholds(item) {
				cleaned[key] = v.Clean(item)
			}
		}
		return cleaned
	case []any:
		cleaned := make([]any, 0, len(value))
		for _, item := range value {
			if !v.Withholds(item) {
				cleaned = append(cleaned, v.Clean(item))
			}
		}
		return cleaned
	case string:
		return v.text(value)
	}
	return value
}

func holdsToken(key string, value any) bool {
	text, _ := value.(string)
	return key == "access_token" || strings.HasPrefix(key, "entity_picture") && strings.Contains(text, "token=")
}

// WithoutToken takes the tokens out of any addresses in text, and keeps the rest, which may be a person's own words.
func WithoutToken(text string) string {
	if !strings.Contains(text, "token=") {
		return text
	}
	return regexp.MustCompile(`([?&;]token=)[^\s&"')]+`).ReplaceAllString(text, "${1}REMOVED")
}

// Withholds reports whether a JSON value names a hidden entity.
func (v *View) Withholds(value any) bool {
	if record, ok := value.(map[string]any); ok {
		id, _ := record["entity_id"].(string)
		return v.Hides(id)
	}
	text, _ := value.(string)
	return v.Policy.Active() && slices.ContainsFunc(access.Mentions(text), v.Hides)
}

// Withheld stands in place of what a policy hides.
const Withheld = "(withheld)"

// maxMessage is how many characters of a logbook's message are shown.
const maxMessage = 500

// Sentence returns a text of Home Assistant's, unless it names a hidden entity.
func (v *View) Sentence(text string) string {
	if v.Withholds(text) {
		return Withheld
	}
	return clip.Abbreviate(WithoutToken(text), maxMessage)
}

// Failure words an error of a run. Under a policy its text is Withheld, since it may quote a template's value.
func (v *View) Failure(text string) string {
	if text != "" && v.Policy.Active() {
		return Withheld
	}
	return v.Sentence(text)
}
