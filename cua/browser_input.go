package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/mcps/mcps/cua/internal/browser"
	"github.com/mcps/mcps/cua/internal/keys"
	"github.com/mcps/mcps/internal/mcp/tool"
)

type clickArgs struct {
	Ref string `json:"ref" help:"From the latest snapshot, such as @e5"`
}

func (c *cua) click(ctx context.Context, args clickArgs) (tool.Content, error) {
	ref, err := browser.ParseRef(args.Ref)
	if err != nil {
		return tool.Content{}, err
	}
	return c.after("clicked " + ref.String())(c.browser.Click(ctx, ref))
}

type typeArgs struct {
	Ref  string `json:"ref" help:"From the latest snapshot, such as @e5"`
	Text string `json:"text" is:"literal,secret" help:"The new text; empty clears the field"`
}

func (c *cua) typeText(ctx context.Context, args typeArgs) (tool.Content, error) {
	if err := c.guard.Fill(args.Text); err != nil {
		return tool.Content{}, err
	}
	ref, err := browser.ParseRef(args.Ref)
	if err != nil {
		return tool.Content{}, err
	}
	return c.after("typed into " + ref.String())(c.browser.Type(ctx, ref, args.Text))
}

type pressArgs struct {
	Key string `json:"key" help:"Such as Enter, Tab, Escape, ArrowDown, PageDown, Backspace or ctrl+a"`
}

func (c *cua) press(ctx context.Context, args pressArgs) (tool.Content, error) {
	combo, err := keys.Parse(args.Key)
	if err == nil {
		err = c.guard.Press(combo)
	}
	if err != nil {
		return tool.Content{}, err
	}
	if combo.Key == (keys.Key{}) {
		return tool.Content{}, fmt.Errorf("%.40q is only a modifier; add a key, as in ctrl+a", args.Key)
	}
	return c.after("pressed " + args.Key)(c.browser.Press(ctx, combo))
}

type scrollArgs struct {
	Direction string `json:"direction" enum:"up,down" help:"Which way"`
}

func (c *cua) scroll(ctx context.Context, args scrollArgs) (tool.Content, error) {
	return c.after("scrolled " + args.Direction)(c.browser.Scroll(ctx, map[string]int{"up": -1, "down": 1}[args.Direction]))
}

type selectArgs struct {
	Ref    string   `json:"ref" help:"The list's ref"`
	Values []string `json:"values" alias:"value,option,options,text" min:"1" help:"The option's text or value; several where the list allows"`
}

func (c *cua) choose(ctx context.Context, args selectArgs) (tool.Content, error) {
	ref, err := browser.ParseRef(args.Ref)
	if err != nil {
		return tool.Content{}, err
	}
	return c.after(fmt.Sprintf("selected %.100q in %s", strings.Join(args.Values, ", "), ref))(c.browser.Select(ctx, ref, args.Values))
}

type dialogArgs struct {
	Accept bool   `json:"accept" help:"true for OK, false for Cancel"`
	Text   string `json:"text,omitempty" is:"secret" help:"The answer to a prompt"`
}

func (c *cua) dialog(ctx context.Context, args dialogArgs) (tool.Content, error) {
	if err := c.guard.Fill(args.Text); err != nil {
		return tool.Content{}, err
	}
	outcome := "dismissed the dialog"
	if args.Accept {
		outcome = "accepted the dialog"
	}
	return c.after(outcome)(c.browser.Answer(ctx, args.Accept, args.Text))
}
