package browser

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"

	"github.com/mcps/mcps/cua/internal/devtools"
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
	URL, Title string
	NextRef    int
	Cut        bool
	Nodes      []struct {
		Depth, Ref, Holder int
		Role, Name, States string
		Value, URL         *string
	}
}

// A reader joins the outlines of a tab's frames into lines.
type reader struct {
	*chrome
	detail  Detail
	nextRef int
	frames  int
	refs    map[int]*frame
	lines   []string
}

// read reads a tab. A new snapshot's refs take the place of the last one's.
func (c *chrome) read(ctx context.Context, t *tab, detail Detail) (Page, error) {
	top, err := enter(ctx, t.session, t.id)
	if err != nil {
		return Page{}, err
	}
	r := reader{chrome: c, detail: detail, nextRef: t.nextRef, refs: map[int]*frame{}}
	o, err := r.frame(ctx, top, 0)
	if err != nil {
		return Page{}, err
	}
	if strings.HasPrefix(o.URL, "chrome-error:") {
		return Page{}, c.explain(ctx, t)
	}
	if err := readable(o.URL); err != nil {
		return Page{}, err
	}
	if detail != TextOnly {
		t.refs, t.nextRef = r.refs, r.nextRef
	}
	return Page{URL: o.URL, Title: o.Title, Text: strings.Join(r.lines, "\n"), Refs: len(r.refs)}, nil
}

func (r *reader) frame(ctx context.Context, f *frame, depth int) (outline, error) {
	o, err := run[outline](ctx, f, "outline", r.detail, r.nextRef)
	if err != nil {
		return o, err
	}
	r.nextRef = o.NextRef
	for _, n := range o.Nodes {
		line := strings.Repeat("  ", depth+n.Depth)
		if n.Ref != 0 {
			r.refs[n.Ref] = f
			line += fmt.Sprintf("@e%d ", n.Ref)
		}
		line += n.Role
		if n.Name != "" || n.Ref != 0 {
			line += " " + strconv.Quote(n.Name)
		}
		if n.Value != nil {
			line += " value=" + strconv.Quote(*n.Value)
		}
		if n.URL != nil {
			line += " url=" + strconv.Quote(*n.URL)
		}
		if r.detail != TextOnly {
			r.lines = append(r.lines, line+n.States)
		} else if n.Holder == 0 {
			r.lines = append(r.lines, n.Name)
		}
		if n.Holder != 0 && !r.iframe(ctx, f, n.Holder, depth+n.Depth+1) {
			r.lines = append(r.lines, strings.Repeat("  ", depth+n.Depth+1)+"(this frame could not be read)")
		}
	}
	if o.Cut {
		r.lines = append(r.lines, "(the page is too large, so the rest of it is left out; browser_scroll and browser_vision show it)")
	}
	return o, context.Cause(ctx)
}

// iframe reads a frame within limits, so that a frozen advertisement costs only itself.
func (r *reader) iframe(ctx context.Context, parent *frame, holder, depth int) bool {
	r.frames++
	if r.frames > maxFrames {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, min(frameTime, r.Timeout/4))
	defer cancel()
	f, err := r.child(ctx, parent, holder)
	if err == nil {
		_, err = r.frame(ctx, f, depth)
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
		reason = fmt.Sprintf("HTTP %d", t.status)
	} else if cause := c.proxy.Failure(address); cause != nil {
		reason = cause.Error()
	}
	return fmt.Errorf("%.200s did not load: %s", address, reason)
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
