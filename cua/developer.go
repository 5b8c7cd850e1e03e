package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/clip"
)

func (c *cua) developerTools() []tool.Tool {
	if !c.Developer {
		return nil
	}
	return []tool.Tool{
		tool.New(browserSpec("console", tool.Reads, "List the page's console messages and failed requests."), c.console),
		tool.New(browserSpec("requests", tool.Reads, "List the tab's network requests, or read one."), c.requests),
		tool.New(browserSpec("evaluate", tool.Changes, "Run JavaScript in the page and return its value."), c.evaluate),
		tool.New(browserSpec("resize", tool.Adds, "Set the size of the tab's viewport."), c.resize),
	}
}

type visionOfArgs struct {
	visionArgs
	Ref  string `json:"ref,omitempty"  help:"Only this element"`
	Full bool   `json:"full,omitempty" help:"The whole page"    alias:"full_page,fullPage"`
}

type consoleArgs struct {
	Errors bool `json:"errors,omitempty" help:"Only errors and failed requests"`
}

func (c *cua) console(ctx context.Context, args consoleArgs) (tool.Content, error) {
	messages, dropped, err := c.browser.Messages(ctx)
	if err != nil {
		return tool.Content{}, err
	}
	var lines []string
	for _, m := range slices.Backward(messages) { // the newest are kept if not all fit
		if m.IsError() || !args.Errors {
			lines = append(lines, m.String())
		}
	}
	lines = tool.Fit(lines, c.limit.Room()-clip.NoteRoom)
	if left := dropped + len(messages) - len(lines); left > 0 {
		lines = append(lines, fmt.Sprintf("(%d other messages are left out)", left))
	}
	slices.Reverse(lines)
	return tool.Content{Text: cmp.Or(strings.Join(lines, "\n"), "(no messages and no failed requests since the page was opened)")}, nil
}

type evaluateArgs struct {
	Script string `json:"script" alias:"expression,function,code" help:"As in a console; await works, and a function is called"`
}

func (c *cua) evaluate(ctx context.Context, args evaluateArgs) (tool.Content, error) {
	result, notes, err := c.browser.Evaluate(ctx, args.Script, c.limit.Room()/2)
	if err != nil {
		return tool.Content{}, err
	}
	return tool.Content{Text: strings.Join(append([]string{cmp.Or(result, `""`)}, notes...), "\nNote: ")}, nil
}

type resizeArgs struct {
	Width  int `json:"width"  min:"100" max:"4000" help:"In CSS pixels"`
	Height int `json:"height" min:"100" max:"4000" help:"In CSS pixels"`
}

func (c *cua) resize(ctx context.Context, args resizeArgs) (tool.Content, error) {
	return c.after(fmt.Sprintf("resized to %d×%d", args.Width, args.Height))(c.browser.Resize(ctx, args.Width, args.Height))
}
