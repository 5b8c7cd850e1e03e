package main

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/mcps/mcps/cua/internal/browser"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/clip"
)

const (
	// previewSize is the size of the snapshot that follows an action, which the model did not ask for.
	previewSize = 8000
	// shortPage is the size up to which a page is taken in at a glance, so that listing its changes would only repeat it.
	shortPage = 1200
	// maxHeading is how many characters of a URL or a title are shown.
	maxHeading = 300
)

type pageResult struct {
	Summary      string `json:"summary,omitempty"`
	Snapshot     string `json:"snapshot"`
	ElementCount int    `json:"element_count"`
}

func (r pageResult) content() tool.Content {
	return tool.Content{Text: strings.TrimPrefix(r.Summary+"\n"+r.Snapshot, "\n"), Fields: r}
}

// after returns what turns the page that an action led to into its result.
func (c *cua) after(outcome string) func(browser.Page, error) (tool.Content, error) {
	return func(page browser.Page, err error) (tool.Content, error) {
		result := pageResult{Snapshot: renderOutcome(page, min(previewSize, c.limit.Room())), ElementCount: page.Refs}
		switch {
		case err != nil:
		case page.Effect == browser.Unchanged:
			result.Summary = outcome + ", but nothing on the page changed"
		case page.Effect == browser.Restyled:
			result.Summary = outcome + "; no text or control changed, though the page may look different"
		default:
			result.Summary = outcome
		}
		return result.content(), err
	}
}

// renderOutcome writes a page after an action: what has changed. After scrolling, or where the view has moved
// on a page too long to have been shown whole, what is in view follows.
func renderOutcome(page browser.Page, room int) string {
	lines := heading(page, room)
	left := room - tool.Size(lines)
	// A new page is read from its start, unless that would miss something in view, such as a banner at its end.
	fromStart := !page.SamePage && page.ViewEnd < left*3/4
	mostlyNew := 2*len(page.Changes) > len(page.Text) && len(page.Text) < left*3/4
	if fromStart || mostlyNew || len(page.Text) <= min(shortPage, left/2) {
		return render(page, browser.View{}, 0, room)
	}
	if page.Changes != "" && (!page.Browsed || !page.Moved) { // or they follow among what is in view
		lines = append(lines, "Changed:", firstLines(page.Changes, left/2))
	}
	if page.Gone > 0 {
		lines = append(lines, fmt.Sprintf("The page has %d lines fewer.", page.Gone))
	}
	whole := fmt.Sprintf("… [the whole page has %d characters; browser_snapshot gives it, or with text= the parts that match]",
		utf8.RuneCountInString(page.Text))
	left = room - tool.Size(lines) - clip.NoteRoom
	fits := clip.Size(page.Text) <= left
	if page.SamePage && (!page.Moved || fits && !page.Browsed) {
		return strings.Join(append(lines, whole), "\n") // the rest is as the model last saw it
	}
	if fits {
		return strings.Join(append(lines, "Whole page:", page.Text), "\n")
	}
	return strings.Join(append(lines, "In view:", firstLines(page.InView, left), whole), "\n")
}

// firstLines returns the lines of a text that fit the room, and says how many do not.
func firstLines(text string, room int) string {
	head := clip.Head(text, max(room, 0))
	if head == text {
		return text
	}
	if end := strings.LastIndexByte(head, '\n'); end > 0 {
		head = head[:end]
	}
	return fmt.Sprintf("%s\n… [cut, with %d more lines]", head, strings.Count(text[len(head):], "\n"))
}

func heading(page browser.Page, room int) []string {
	var lines []string
	most := min(maxHeading, clip.Echo.Of(room))
	if page.URL != "" {
		lines = append(lines, "URL: "+clip.Abbreviate(page.URL, most), "Title: "+clip.Abbreviate(page.Title, most))
	}
	for _, note := range page.Notes {
		lines = append(lines, "Note: "+note)
	}
	return lines
}

// render writes a page's heading and notes, and as many whole lines from offset on as fit the room.
func render(page browser.Page, view browser.View, offset, room int) string {
	lines := heading(page, room)
	text, part := tool.PaginateText(page.Text, offset, max(room-tool.Size(lines), clip.Aside.Of(room)))
	if end := strings.LastIndexByte(text, '\n'); part.Truncated && end > 0 {
		part.NextOffset -= utf8.RuneCountInString(text[end+1:])
		text = text[:end]
	}
	switch {
	case text != "":
		lines = append(lines, text)
	case part.Total > 0:
		lines = append(lines, fmt.Sprintf("(nothing at offset %d; the page has %d characters)", offset, part.Total))
	case page.URL != "":
		lines = append(lines, "(the page is empty)")
	}
	if part.Truncated {
		what, next := "snapshot", "browser_snapshot with"
		switch {
		case view.Ref != 0 || view.Text != "":
			next += " the same arguments and"
		case view.Detail == browser.Full:
			next += " full=true and"
		case view.Detail == browser.TextOnly:
			what, next = "text", "browser_read with"
		}
		lines = append(lines, fmt.Sprintf("… [%s truncated: %d of %d characters shown; call %s offset=%d for more]",
			what, part.NextOffset-offset, part.Total, next, part.NextOffset))
	}
	return strings.Join(lines, "\n")
}
