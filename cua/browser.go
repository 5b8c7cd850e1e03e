package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image/png"
	"strings"

	"github.com/mcps/mcps/cua/internal/browser"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/store/await"
)

func (c *cua) browserTools() []tool.Tool {
	spec := func(name string, effect tool.Effect, description string) tool.Spec {
		return tool.Spec{Name: "browser_" + name, Effect: effect, Description: description, OpenWorld: true}
	}
	tools := []tool.Tool{
		tool.New(spec("navigate", tool.Adds,
			"Open a URL. Returns a snapshot of the page, in which each control has a ref such as @e5."), c.navigate),
		tool.New(spec("snapshot", tool.Reads, "Get the current page's text and refs."), c.snapshot),
		tool.New(spec("click", tool.Changes, "Click an element."), c.click),
		tool.New(spec("type", tool.Changes, "Replace the text in a field."), c.typeText),
		tool.New(spec("press", tool.Changes, "Press a key on the focused element."), c.press),
		tool.New(spec("scroll", tool.Reads, "Scroll by a screen, to load more or before browser_vision."), c.scroll),
		tool.New(spec("vision", tool.Reads, "Get a screenshot of the visible part of the page."), c.vision),
		tool.New(spec("select", tool.Changes, "Choose an option in a drop-down list."), c.choose),
		tool.New(spec("back", tool.Adds, "Go back a page."), c.back),
		tool.New(spec("tabs", tool.Changes, "List, select, open or close tabs."), c.tabs),
		tool.New(spec("dialog", tool.Changes, "Answer an open alert, confirm or prompt."), c.dialog),
		tool.New(spec("wait", tool.Reads, "Wait for text to appear, or with no text for the page to load."), c.wait),
		tool.New(spec("read", tool.Reads, "Read the page as plain text."), c.read),
	}
	for _, t := range tools[:7] { // callers may still send each of these the arguments of them all
		t.Input.Ignored = []string{"url", "ref", "text", "question", "full", "direction", "key"}
	}
	return tools
}

type navigateArgs struct {
	URL string `json:"url" help:"An http or https address"`
}

func (c *cua) navigate(ctx context.Context, args navigateArgs) (tool.Content, error) {
	defer tool.Heartbeat(ctx, 0, "loading")()
	return c.after("")(c.browser.Navigate(ctx, args.URL))
}

type snapshotArgs struct {
	Full   bool `json:"full,omitempty" help:"Add the page's structure and link addresses"`
	Offset int  `json:"offset,omitempty" min:"0" help:"Characters to skip"`
}

func (c *cua) snapshot(ctx context.Context, args snapshotArgs) (tool.Content, error) {
	detail := browser.Compact
	if args.Full {
		detail = browser.Full
	}
	page, err := c.browser.Read(ctx, detail)
	return pageResult{Snapshot: render(page, detail, args.Offset, c.limit.Room()), ElementCount: page.Refs}.content(), err
}

type readArgs struct {
	Offset int `json:"offset,omitempty" min:"0" help:"Characters to skip"`
}

func (c *cua) read(ctx context.Context, args readArgs) (tool.Content, error) {
	page, err := c.browser.Read(ctx, browser.TextOnly)
	return tool.Content{Text: render(page, browser.TextOnly, args.Offset, c.limit.Room())}, err
}

type visionArgs struct {
	Question string `json:"question,omitempty" help:"What you are looking for"`
}

func (c *cua) vision(ctx context.Context, args visionArgs) (tool.Content, error) {
	data, err := c.browser.Screenshot(ctx)
	if err != nil {
		return tool.Content{}, err
	}
	shot, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		return tool.Content{}, fmt.Errorf("the browser's screenshot is damaged: %w", err)
	}
	images, err := encode(shot)
	return tool.Content{Text: "screenshot for: " + cmp.Or(args.Question, "the page"), Images: images}, err
}

type waitArgs struct {
	Text    string  `json:"text,omitempty" help:"Text to wait for, in any letter case"`
	Gone    bool    `json:"gone,omitempty" help:"Wait for it to disappear instead"`
	Timeout float64 `json:"timeout,omitempty" alias:"seconds" default:"10" min:"0" max:"120" help:"Most seconds to wait"`
}

func (c *cua) wait(ctx context.Context, args waitArgs) (tool.Content, error) {
	defer tool.Heartbeat(ctx, await.Seconds(args.Timeout), "waiting")()
	return c.after("waited")(c.browser.Wait(ctx, args.Text, args.Gone, await.Seconds(args.Timeout)))
}

type backArgs struct {
	Forward bool `json:"forward,omitempty" help:"Go forward instead"`
}

func (c *cua) back(ctx context.Context, args backArgs) (tool.Content, error) {
	if args.Forward {
		return c.after("went forward")(c.browser.Go(ctx, 1))
	}
	return c.after("went back")(c.browser.Go(ctx, -1))
}

type tabsArgs struct {
	Action string `json:"action,omitempty" enum:"list,select,new,close" default:"list" help:"What to do"`
	Tab    int    `json:"tab,omitempty" alias:"index" min:"0" help:"A number from the list; the current tab if left out"`
	URL    string `json:"url,omitempty" help:"For new"`
}

func (c *cua) tabs(ctx context.Context, args tabsArgs) (tool.Content, error) {
	switch args.Action {
	case "select":
		return c.after("selected the tab")(c.browser.SelectTab(ctx, args.Tab))
	case "close":
		return c.after("closed the tab")(c.browser.CloseTab(ctx, args.Tab))
	case "new":
		if args.URL == "" {
			return tool.Content{}, errors.New(`a new tab needs a "url"`)
		}
		return c.after("opened a tab")(c.browser.OpenTab(ctx, args.URL))
	}
	tabs, err := c.browser.Tabs(ctx)
	var lines []string
	for _, t := range tabs {
		line := fmt.Sprintf("%d: %.100q %s", t.Number, t.Title, tool.Abbreviate(t.URL, maxHeading))
		if t.Current {
			line += " (current)"
		}
		lines = append(lines, line)
	}
	return tool.Content{Text: strings.Join(lines, "\n")}, err
}
