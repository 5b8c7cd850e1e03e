package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/chromedp/cdproto/network"

	"github.com/mcps/mcps/cua/internal/browser"
	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/mcp/redact"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/clip"
)

type requestsArgs struct {
	Number int    `json:"number,omitempty" help:"Read this one, with its headers and body" min:"0"`
	Text   string `json:"text,omitempty"   help:"List only those with this text"`
}

func (c *cua) requests(ctx context.Context, args requestsArgs) (tool.Content, error) {
	traffic, err := c.browser.Traffic(ctx)
	if err != nil {
		return tool.Content{}, err
	}
	var lines []string
	for _, e := range slices.Backward(traffic) { // the newest are kept if not all fit
		if e.Number == args.Number {
			return tool.Content{Text: c.describeExchange(ctx, e)}, nil
		}
		if line := exchangeLine(e, maxHeading); strings.Contains(strings.ToLower(line), strings.ToLower(args.Text)) {
			lines = append(lines, line)
		}
	}
	if args.Number != 0 {
		return tool.Content{}, fmt.Errorf("request %d is not among the latest %d; leave the number out for a list", args.Number, len(traffic))
	}
	shown := slices.Clone(tool.Fit(lines, c.limit.Room()-clip.NoteRoom))
	if len(shown) < len(lines) {
		shown = append(shown, fmt.Sprintf("(%d earlier requests are left out; narrow the list with text)", len(lines)-len(shown)))
	}
	slices.Reverse(shown)
	return tool.Content{Text: cmp.Or(strings.Join(shown, "\n"), "(no such requests)")}, nil
}

func exchangeLine(e browser.Exchange, room int) string {
	outcome := cmp.Or(e.Failure, "no answer yet")
	if e.Response != nil && e.Failure == "" {
		outcome = fmt.Sprint(e.Response.Status)
	}
	return fmt.Sprintf("%d: %s %s (%s) %s", e.Number, e.Request.Method, clip.Abbreviate(hideCredentials(e.Request.URL), room), e.Kind, outcome)
}

func (c *cua) describeExchange(ctx context.Context, e browser.Exchange) string {
	room := c.limit.Room()
	lines := append([]string{exchangeLine(e, room/8)}, headerLines(e.Request.Headers)...)
	var sent []byte
	for _, part := range e.Request.PostDataEntries {
		sent = append(sent, part.Bytes...)
	}
	if e.Request.HasPostData {
		lines = append(lines, "", cmp.Or(bodyText(sent, room/4), "(a body that is too long to be kept)"))
	}
	if e.Response == nil {
		return strings.Join(lines, "\n")
	}
	lines = append(append(lines, "", "The answer:"), headerLines(e.Response.Headers)...)
	body, err := c.browser.Body(ctx, e)
	if err != nil {
		return strings.Join(append(lines, "", "(no body: "+err.Error()+")"), "\n")
	}
	return strings.Join(append(lines, "", bodyText(body, room/2)), "\n")
}

func headerLines(headers network.Headers) (lines []string) {
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		value := hideCredentials(fmt.Sprint(headers[name]))
		if isCredential(name) {
			value = redact.Mark
		}
		lines = append(lines, name+": "+clip.Abbreviate(value, maxHeading))
	}
	return lines
}

// bodyText writes a body without its credentials. Those of a form in several parts cannot be told apart, so it is not shown.
func bodyText(body []byte, room int) string {
	text := string(body)
	if !utf8.Valid(body) || strings.HasPrefix(text, "--") && strings.Contains(text, "form-data") {
		return fmt.Sprintf("(%d bytes that are not shown)", len(body))
	}
	if tree := jsontree.ParseContainer(text); tree != nil {
		tree.Each(func(n *jsontree.Node) {
			if isCredential(n.Key) {
				*n = *jsontree.NewString(redact.Mark).Named(n.Key)
			}
		})
		text = string(tree.JSON())
	}
	return clip.Middle(hideCredentials(text), room)
}
