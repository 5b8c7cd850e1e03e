package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/mcps/mcps/cua/internal/atspi"
	"github.com/mcps/mcps/cua/internal/desktop"
	"github.com/mcps/mcps/internal/text/clip"
)

// maxLabel is how many characters of an element's label are shown.
const maxLabel = 120

// An element is a widget as a capture lists it.
type element struct {
	Index  int      `json:"element_index"`
	Role   string   `json:"role"`
	Label  string   `json:"label"`
	Value  string   `json:"value,omitempty"`
	States []string `json:"states,omitempty"`
}

func newElement(e desktop.Element) element {
	listed := element{Index: e.Index, Role: e.Role, Label: clip.Abbreviate(e.Name(), maxLabel), Value: e.Value}
	for _, state := range []struct {
		holds bool
		word  string
	}{
		{e.Is(atspi.Checked | atspi.Pressed), "checked"}, {e.Is(atspi.Selected), "selected"}, {e.Is(atspi.Expanded), "expanded"},
		{e.Is(atspi.Focused) && e.TakesText(), "focused"}, {e.Disabled(), "disabled"},
	} {
		if state.holds {
			listed.States = append(listed.States, state.word)
		}
	}
	return listed
}

func (e element) String() string {
	label := "(no label)"
	if e.Label != "" {
		label = strconv.Quote(e.Label)
	}
	words := []string{fmt.Sprintf("%d:", e.Index), e.Role, label}
	if e.Value != "" {
		words = append(words, "value="+strconv.Quote(e.Value))
	}
	return strings.Join(append(words, e.States...), " ")
}

func elementLines(elements []element) []string {
	if len(elements) == 0 {
		return nil
	}
	lines := []string{`Clickable elements (pass the number as "element"):`}
	for _, e := range elements {
		lines = append(lines, "  "+e.String())
	}
	return lines
}
