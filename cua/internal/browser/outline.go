package browser

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"

	"github.com/mcps/mcps/cua/internal/devtools"
	"github.com/mcps/mcps/internal/text/clip"
)

// A Detail is how much of a page an outline shows.
type Detail string

// The details.
const (
	Compact  Detail = "compact" // text, and what takes input
	Full     Detail = "full"    // also the structure, every option and where links lead
	TextOnly Detail = "text"
)

// The limits of one outline.
const (
	maxFrames = 40
	frameTime = 3 * time.Second
)

// An outline is one document, as outline.js returns it.
type outline struct {
	URL, Title   string
	Born         float64 // when the document was made, which tells it from any other
	Scroll, Size point
	NextRef      int
	Cut          bool
	Nodes        []node
}

type node struct {
	Depth, Ref, Holder int
	Role, Name, States string
	Value, URL         *string
	Box                []float64
	Origin             point
	Focused, InView    bool
}

func (n node) String() string {
	text := n.Role
	if n.Ref != 0 {
		text = Ref(n.Ref).String() + " " + text
	}
	if n.Name != "" || n.Role == "cell" || n.Ref != 0 {
		text += " " + strconv.Quote(n.Name)
	}
	if n.Value != nil {
		text += " value=" + strconv.Quote(*n.Value)
	}
	if n.URL != nil {
		text += " url=" + strconv.Quote(*n.URL)
	}
	return text + n.States
}

// A View says what to read of a page.
type View struct {
	Detail Detail
	Ref    Ref    // only this element, if set
	Text   string // only the parts that hold this, if set
	// Reach is how many characters of the result will have reached the model.
	Reach  int
	action *action
}

// A reader joins the outlines of a tab's frames into lines.
type reader struct {
	*chrome
	View
	nextRef int
	tried   int // iframes
	zoom    float64
	frames  []*frame
	refs    map[Ref]*frame
	lines   []line
	fields  []NamedRef
	whole   *string // the text of the field that Ref names
}

// A placement is where a frame lies in its tab.
type placement struct {
	depth  int
	origin point
	inView bool
}

// read reads a tab. A new snapshot's refs take the place of the last one's.
func (c *chrome) read(ctx context.Context, t *tab, view View) (Page, error) {
	top, err := enter(ctx, t.session, t.id)
	if err != nil {
		return Page{}, err
	}
	r := reader{chrome: c, View: view, nextRef: t.nextRef, refs: map[Ref]*frame{}, whole: t.wholeFor(ctx, view)}
	o, err := r.frame(ctx, top, placement{inView: true})
	if err != nil {
		return Page{}, err
	}
	if strings.HasPrefix(o.URL, "chrome-error:") {
		return Page{}, c.explain(ctx, t)
	}
	if err := readable(o.URL); err != nil {
		return Page{}, err
	}
	p := Page{URL: withoutPassword(o.URL), Title: o.Title, Refs: len(r.refs), Fields: r.fields}
	if view.Detail != TextOnly {
		t.refs, t.frames, t.nextRef = r.refs, r.frames, r.nextRef
	}
	now := snapshot{born: o.Born, url: o.URL, scroll: o.Scroll, lines: r.lines}
	if view.action != nil {
		p.Outcome = compare(t.seen, now, view.action.byKey)
	}
	if view.Detail == Compact && view.Ref == 0 && view.Text == "" {
		t.seen = now
	}
	p.Text, err = view.narrow(r.lines)
	if r.whole != nil && view.Text == "" && clip.Size(p.Text)+clip.NoteRoom < view.Reach {
		t.know(view.Ref, *r.whole)
	}
	return p, err
}

func (r *reader) frame(ctx context.Context, f *frame, at placement) (outline, error) {
	var kinds map[cdp.BackendNodeID]int
	if r.Detail != TextOnly {
		var err error
		kinds, err = f.listeners(ctx)
		if err != nil {
			return outline{}, err
		}
	}
	o, err := run[outline](ctx, f, "outline", map[string]any{
		"Detail": r.Detail, "FirstFree": r.nextRef, "Scope": r.Ref, "View": r.action != nil, "Listeners": kinds, "Whole": r.whole,
	})
	if err != nil {
		return o, err
	}
	if f.parent == nil {
		r.zoom = zoom(o.Size)
	}
	r.nextRef = o.NextRef
	r.frames = append(r.frames, f)
	for _, n := range o.Nodes {
		r.add(f, n, at)
		inside := placement{depth: at.depth + n.Depth + 1, origin: at.origin.plus(n.Origin), inView: at.inView && n.InView}
		if n.Holder != 0 && !r.iframe(ctx, f, n.Holder, inside) {
			r.lines = append(r.lines, line{depth: inside.depth, text: "(this frame could not be read)"})
		}
	}
	if o.Cut {
		r.lines = append(
			r.lines,
			line{text: "(the page is too large, so the rest of it is left out; browser_scroll and browser_vision show it)"},
		)
	}
	return o, context.Cause(ctx)
}

func (r *reader) add(f *frame, n node, at placement) {
	if r.Detail == TextOnly {
		if n.Holder == 0 && n.Name != "" {
			r.lines = append(r.lines, line{text: n.Name})
		}
		return
	}
	l := line{depth: at.depth + n.Depth, ref: Ref(n.Ref), role: n.Role, text: n.String(), focused: n.Focused, inView: at.inView && n.InView}
	if n.Ref != 0 {
		r.refs[l.ref] = f
	}
	if n.Ref != 0 && slices.Contains([]string{"textbox", "searchbox", "combobox", "slider", "spinbutton", "checkbox", "switch"}, n.Role) {
		r.fields = append(r.fields, NamedRef{l.ref, n.Name})
	}
	if len(n.Box) == 4 {
		corner := at.origin.plus(point{n.Box[0], n.Box[1]}).times(r.zoom)
		size := point{n.Box[2], n.Box[3]}.times(r.zoom)
		middle := corner.plus(size.times(0.5))
		l.box = fmt.Sprintf(" at=%.0f,%.0f size=%.0fx%.0f", middle.X, middle.Y, size.X, size.Y)
	}
	r.lines = append(r.lines, l)
}

// iframe reads a frame within limits, so that a frozen advertisement costs only itself.
func (r *reader) iframe(ctx context.Context, parent *frame, holder int, at placement) bool {
	r.tried++
	if r.tried > maxFrames {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, min(frameTime, r.Timeout/4))
	defer cancel()
	f, err := r.child(ctx, parent, holder)
	if err == nil {
		_, err = r.frame(ctx, f, at)
	}
	return err == nil
}

// explain says why a tab shows the browser's error page.
func (c *chrome) explain(ctx context.Context, t *tab) error {
	frames, err := devtools.Call(ctx, t.session, page.GetFrameTree, cdp.Empty{})
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	address := frames.FrameTree.Frame.UnreachableURL
	reason := cmp.Or(t.netError, "the browser refused it")
	if t.status >= 400 {
		reason = strings.TrimSuffix(fmt.Sprintf("HTTP %d. %s", t.status, t.signIn()), ". ")
	} else if cause := c.failure(address); cause != nil {
		reason = cause.Error()
	}
	return fmt.Errorf("%.200s did not load: %s", withoutPassword(address), reason)
}

// withoutPassword drops the user and password that an address was opened with.
func withoutPassword(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.User == nil {
		return address
	}
	u.User = nil
	return u.String()
}

func isWeb(address string) bool {
	return strings.HasPrefix(address, "http://") || strings.HasPrefix(address, "https://")
}

// readable refuses a local file or a settings page, which a person or computer_use could have opened.
func readable(address string) error {
	switch scheme, _, _ := strings.Cut(address, ":"); scheme {
	case "http", "https", "about", "blob":
		return nil
	default:
		return fmt.Errorf("the tab shows a %s: page, and only http and https are read; use browser_navigate", scheme)
	}
}
