package browser

import "slices"

// An Effect is how much an action was seen to do.
type Effect int

// The effects.
const (
	Changed   Effect = iota
	Restyled         // no text or control changed, but a style, a canvas or the selection may have
	Unchanged        // nothing at all
)

// An Outcome is a page set beside what it was before an action.
type Outcome struct {
	Effect   Effect
	SamePage bool   // it is the same document, so Changes and Gone say something
	Moved    bool   // it has been scrolled, or has another address
	Browsed  bool   // the call was made to see what is in view, as a scroll is
	Changes  string // the lines that are new or different
	Gone     int    // how many more lines went than came
	InView   string // the lines that are in the window
	// ViewEnd is how many bytes of the whole outline it takes to reach the last line in view.
	ViewEnd int
}

// A snapshot is a document as it was read.
type snapshot struct {
	born   float64
	url    string
	scroll point
	lines  []line
}

// focus returns the line that has the focus and its index, or -1. Inside an iframe that is the last one marked.
func (s snapshot) focus() (int, line) {
	for i, l := range slices.Backward(s.lines) {
		if l.focused {
			return i, l
		}
	}
	return -1, line{}
}

// panes returns the lines of the panes, which say how far each is scrolled.
func (s snapshot) panes() []string {
	var texts []string
	for _, l := range s.lines {
		if l.role == "pane" {
			texts = append(texts, l.text)
		}
	}
	return texts
}

// compare works out an action's outcome. With byKey, a move of the focus or the view counts as an effect.
func compare(before, now snapshot, byKey bool) Outcome {
	o := Outcome{SamePage: before.born == now.born}
	inView := make([]bool, len(now.lines))
	size := 0
	for i, l := range now.lines {
		size += len(l.String()) + 1
		inView[i] = l.inView
		if l.inView {
			o.ViewEnd = size
		}
	}
	o.InView = excerpt(now.lines, inView)
	if !o.SamePage {
		return o
	}
	scrolled := before.scroll != now.scroll || !slices.Equal(before.panes(), now.panes())
	o.Moved = scrolled || before.url != now.url
	keys := func(lines []line) []string {
		all := make([]string, len(lines))
		for i, l := range lines {
			all[i] = l.text
			if !scrolled { // or every box has moved
				all[i] += l.box
			}
		}
		return all
	}
	was, is := keys(before.lines), keys(now.lines)
	marks := added(was, is)
	// Whatever is clicked takes the focus, which is a sign that the click did something only where the focus is what it is for.
	focus, focused := now.focus()
	_, focusedBefore := before.focus()
	clicked := slices.Contains([]string{"", "button", "link", "clickable", "focusable"}, focused.role)
	refocused := focused.ref != focusedBefore.ref && (byKey || !clicked)
	if refocused && focus >= 0 {
		marks[focus] = true
	}
	if slices.Equal(was, is) && before.url == now.url && !refocused && (!byKey || !scrolled) {
		o.Effect = Unchanged
	}
	o.Changes = excerpt(now.lines, marks)
	o.Gone = max(len(was)-len(is), 0)
	return o
}

// added marks the lines of is that was lacks or, if they have only changed places, those that have. It takes linear time.
func added(was, is []string) []bool {
	marks := make([]bool, len(is))
	start := 0
	for start < min(len(was), len(is)) && was[start] == is[start] {
		start++
	}
	for len(was) > start && len(is) > start && was[len(was)-1] == is[len(is)-1] {
		was = was[:len(was)-1]
		is = is[:len(is)-1]
	}
	left := map[string]int{}
	for _, text := range was[start:] {
		left[text]++
	}
	for i := start; i < len(is); i++ {
		marks[i] = left[is[i]] <= 0
		left[is[i]]--
	}
	if len(was) == len(is) && !slices.Contains(marks, true) {
		for i := start; i < len(is); i++ {
			marks[i] = was[i] != is[i]
		}
	}
	return marks
}
