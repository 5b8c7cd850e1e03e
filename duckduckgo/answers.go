package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/mcps/mcps/internal/text/clip"
)

// maxAnswer is the most characters of an answer or an infobox. Its source has the rest.
const maxAnswer = 1500

// A searXNGAnswer is a direct answer: a text, translations or the weather.
type searXNGAnswer struct {
	Answer, URL  string
	Translations []struct{ Text string }
	Current      struct{ Summary, Condition string }
}

// UnmarshalJSON also takes a bare string, as older versions send. An odd value costs only itself.
func (a *searXNGAnswer) UnmarshalJSON(data []byte) error {
	type fields searXNGAnswer
	if json.Unmarshal(data, &a.Answer) != nil {
		_ = json.Unmarshal(data, (*fields)(a))
	}
	return nil
}

// An infobox is a summary of a subject, as from Wikipedia.
type infobox struct {
	Infobox, Content, ID string
	URLs                 []struct{ URL string }
	Attributes           []struct{ Label, Value any }
}

// answers returns each answer and infobox as one line, which ends with its source.
func (r searXNGReply) answers() (lines []string) {
	add := func(parts []string, source string) {
		text := clip.Abbreviate(collapse(strings.Join(parts, " ")), maxAnswer)
		if source != "" {
			text += " (" + source + ")"
		}
		if text != "" {
			lines = append(lines, text)
		}
	}
	for _, a := range r.Answers {
		var translations []string
		for _, translation := range a.Translations {
			translations = append(translations, translation.Text)
		}
		add([]string{a.Answer, strings.Join(translations, "; "), cmp.Or(a.Current.Summary, a.Current.Condition)}, a.URL)
	}
	for _, box := range r.Infoboxes {
		parts := []string{box.Infobox + ":", box.Content}
		for _, attribute := range box.Attributes {
			if attribute.Value != nil { // it may be only a picture
				parts = append(parts, fmt.Sprintf("| %v: %v", attribute.Label, attribute.Value))
			}
		}
		source := box.ID
		if source == "" && len(box.URLs) > 0 {
			source = box.URLs[0].URL
		}
		add(parts, source)
	}
	return lines
}
