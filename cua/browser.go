package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image/png"
	"slices"
	"strings"

	"github.com/disintegration/imaging"

	"github.com/mcps/mcps/cua/internal/browser"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/store/await"
	"github.com/mcps/mcps/internal/text/clip"
)

func browserSpec(name string, effect tool.Effect, description string) tool.Spec {
	return tool.Spec{Name: "browser_" + name, Effect: effect, Description: description, OpenWorld: true, Untrusted: true}
}

func (c *cua) browserTools() []tool.Tool {
	vision := tool.New(browserSpec("vision", tool.Reads, "Get a screenshot of the window."), c.vision)
	if c.Developer {
		vision = tool.New(browserSpec("vision", tool.Reads, "Get a screenshot of the window, the page or an element."), c.visionOf)
	}
	tools := []tool.Tool{
		tool.New(
			browserSpec("navigate", tool.Adds, "Open a URL. Returns a snapshot, in which each control has a ref such as @e5."),
			c.navigate,
		),
		tool.New(browserSpec("snapshot", tool.Reads, "Get the page's text and refs."), c.snapshot),
		tool.New(browserSpec("click", tool.Changes, "Use the mouse on a ref, a text or a coordinate."), c.click),
		tool.New(browserSpec("type", tool.Changes, "Replace a field's text, or with no ref type at the cursor."), c.typeText),
		tool.New(browserSpec("press", tool.Changes, "Press a key on the focused element."), c.press),
		tool.New(browserSpec("scroll", tool.Reads, "Scroll by a screen."), c.scroll),
		vision,
		tool.New(browserSpec("select", tool.Changes, "Choose in a drop-down list."), c.choose),
		tool.New(browserSpec("back", tool.Adds, "Go back a page."), c.back),
		tool.New(browserSpec("tabs", tool.Changes, "List, select, open or close tabs."), c.tabs),
		tool.New(browserSpec("dialog", tool.Changes, "Answer an alert, confirm or prompt."), c.dialog),
		tool.New(browserSpec("wait", tool.Reads, "Wait for text to appear, or for the page to load."), c.wait),
		tool.New(browserSpec("read", tool.Reads, "Read the page as plain text."), c.read),
	}
	for _, t := range tools[:7] { // callers may still send each of these the arguments of them all
		t.Input.Ignored = slices.DeleteFunc([]string{"url", "ref", "text", "question", "full", "direction", "key"}, func(name string) bool {
			return slices.ContainsFunc(t.Input.Properties, func(p *tool.Schema) bool { return p.Name == name })
		})
	}
	tools[2].Input.Property("action").Synonyms = map[string]string{
		"left": "click", "double_click": "double", "dblclick": "double", "right_click": "right", "select_text": "select",
	}
	return slices.Concat(tools, c.uploadTools(), c.developerTools())
}

type navigateArgs struct {
	URL string `json:"url" help:"An http or https address"`
}

func (c *cua) navigate(ctx context.Context, args navigateArgs) (tool.Content, error) {
	defer tool.Heartbeat(ctx, 0, "loading")()
	return c.after("")(c.browser.Navigate(ctx, args.URL))
}

type snapshotArgs struct {
	Ref    string `json:"ref,omitempty"    help:"Only this element"`
	Text   string `json:"text,omitempty"   help:"Only the parts with this text"    alias:"find,query"`
	Full   bool   `json:"full,omitempty"   help:"Add structure and link addresses"`
	Offset int    `json:"offset,omitempty" help:"Characters to skip"                                  min:"0"`
}

func (c *cua) snapshot(ctx context.Context, args snapshotArgs) (tool.Content, error) {
	ref, err := optionalRef(args.Ref)
	if err != nil {
		return tool.Content{}, err
	}
	view := browser.View{Detail: browser.Compact, Ref: ref, Text: strings.TrimSpace(args.Text), Reach: args.Offset + c.limit.Room()}
	if args.Full {
		view.Detail = browser.Full
	}
	page, err := c.browser.Read(ctx, view)
	if err != nil {
		page.URL = "" // or it would be called empty
	}
	return pageResult{Snapshot: render(page, view, args.Offset, c.limit.Room()), ElementCount: page.Refs}.content(), err
}

type readArgs struct {
	Offset int `json:"offset,omitempty" min:"0" help:"Characters to skip"`
}

func (c *cua) read(ctx context.Context, args readArgs) (tool.Content, error) {
	view := browser.View{Detail: browser.TextOnly}
	page, err := c.browser.Read(ctx, view)
	return tool.Content{Text: render(page, view, args.Offset, c.limit.Room())}, err
}

type visionArgs struct {
	Question string `json:"question,omitempty" help:"What you look for"`
}

func (c *cua) vision(ctx context.Context, args visionArgs) (tool.Content, error) {
	return c.visionOf(ctx, visionOfArgs{visionArgs: args})
}

func (c *cua) visionOf(ctx context.Context, args visionOfArgs) (tool.Content, error) {
	ref, err := optionalRef(args.Ref)
	if err != nil {
		return tool.Content{}, err
	}
	shot, err := c.browser.Screenshot(ctx, ref, args.Full)
	if err != nil {
		return tool.Content{}, err
	}
	picture, err := png.Decode(bytes.NewReader(shot.PNG))
	if err != nil {
		return tool.Content{}, fmt.Errorf("the browser's screenshot is damaged: %w", err)
	}
	text := "screenshot for: " + cmp.Or(args.Question, "the page")
	if ref != 0 || args.Full {
		text += strings.TrimRight("\nIts pixels are not coordinates for browser_click. "+shot.Note, " ")
	}
	images, err := encode(imaging.Resize(picture, shot.Size.X, shot.Size.Y, imaging.Linear))
	return tool.Content{Text: text, Images: images}, err
}

type waitArgs struct {
	Text    string  `json:"text,omitempty"    help:"In any letter case"`
	Gone    bool    `json:"gone,omitempty"    help:"Wait for it to go instead"`
	Timeout float64 `json:"timeout,omitempty" help:"In seconds"                alias:"seconds,wait" default:"10" min:"0" max:"120"`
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
	Tab    int    `json:"tab,omitempty"                                                help:"Its number; else the current one" alias:"index" min:"0"`
	URL    string `json:"url,omitempty"                                                help:"For new"`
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
		line := fmt.Sprintf("%d: %.100q %s", t.Number, t.Title, clip.Abbreviate(t.URL, maxHeading))
		if t.Current {
			line += " (current)"
		}
		lines = append(lines, line)
	}
	return tool.Content{Text: strings.Join(lines, "\n")}, err
}
