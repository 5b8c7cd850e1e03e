package main

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/mcps/mcps/cua/internal/browser"
	"github.com/mcps/mcps/internal/mcp/tool"
)

const (
	// previewSize is the size of the snapshot that follows an action, which the model did not ask for.
	previewSize = 8000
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
		result := pageResult{Snapshot: render(page, browser.Compact, 0, min(previewSize, c.limit.Room())), ElementCount: page.Refs}
		if err == nil {
			result.Summary = outcome
		}
		return result.content(), err
	}
}

// render writes a page's heading and notes, and as many whole lines from offset on as fit the room.
func render(page browser.Page, detail browser.Detail, offset, room int) string {
	var lines []string
	heading := min(maxHeading, tool.Echo.Of(room))
	if page.URL != "" {
		lines = append(lines, "URL: "+tool.Abbreviate(page.URL, heading), "Title: "+tool.Abbreviate(page.Title, heading))
	}
	for _, note := range page.Notes {
		lines = append(lines, "Note: "+note)
	}
	text, part := tool.PaginateText(page.Text, offset, max(room-tool.Size(lines), tool.Aside.Of(room)))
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
		switch detail {
		case browser.Full:
			next += " full=true and"
		case browser.TextOnly:
			what, next = "text", "browser_read with"
		}
		lines = append(lines, fmt.Sprintf("… [%s truncated: %d of %d characters shown; call %s offset=%d for more]",
			what, part.NextOffset-offset, part.Total, next, part.NextOffset))
	}
	return strings.Join(lines, "\n")
}
