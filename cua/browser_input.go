package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/mcps/mcps/cua/internal/browser"
	"github.com/mcps/mcps/cua/internal/keys"
	"github.com/mcps/mcps/internal/mcp/tool"
)

// optionalRef reads a ref that may be left out, as 0.
func optionalRef(text string) (browser.Ref, error) {
	if text == "" {
		return 0, nil
	}
	return browser.ParseRef(text)
}

type typeArgs struct {
	Ref    string      `json:"ref,omitempty"    help:"Such as @e5"`
	Text   *string     `json:"text,omitempty"   help:"Empty clears the field" is:"secret"`
	Old    string      `json:"old,omitempty" help:"Replace only this passage" is:"secret"`
	Fields []fieldArgs `json:"fields,omitempty" help:"To fill several"        is:"secret"`
}

type fieldArgs struct {
	Ref  string `json:"ref"  help:"The field"`
	Text string `json:"text" help:"Text, option, true or false" alias:"value" is:"literal"`
}

// maxFields is how many fields one call fills.
const maxFields = 100

func (c *cua) typeText(ctx context.Context, args typeArgs) (tool.Content, error) {
	hasText := args.Text != nil && *args.Text != ""
	switch {
	case len(args.Fields) > maxFields:
		return tool.Content{}, fmt.Errorf(`"fields" has %d fields, and one call fills at most %d`, len(args.Fields), maxFields)
	case len(args.Fields) > 0 && hasText:
		return tool.Content{}, errors.New(`give either "text" or "fields", not both`)
	case args.Old != "":
		return c.edit(ctx, args)
	case len(args.Fields) > 0:
		return c.fill(ctx, args.Fields)
	case args.Ref != "" && args.Text != nil:
		return c.fill(ctx, []fieldArgs{{args.Ref, *args.Text}})
	case !hasText:
		return tool.Content{}, errors.New(`"text" is required, unless "fields" is given`)
	}
	if err := c.guard.Type(*args.Text); err != nil {
		return tool.Content{}, err
	}
	page, err := c.browser.TypeAtCursor(ctx, *args.Text)
	if err == nil && page.Effect == browser.Unchanged {
		return tool.Content{}, errors.New(`nothing took the text; give a "ref", or click where it should go first`)
	}
	return c.after("typed at the cursor")(page, err)
}

func (c *cua) edit(ctx context.Context, args typeArgs) (tool.Content, error) {
	if args.Ref == "" || args.Text == nil || len(args.Fields) > 0 {
		return tool.Content{}, errors.New(`"old" needs a "ref", and the "text" to put in its place`)
	}
	ref, err := browser.ParseRef(args.Ref)
	if err == nil {
		err = c.guard.Fill(*args.Text)
	}
	if err != nil {
		return tool.Content{}, err
	}
	page, err := c.browser.Edit(ctx, ref, args.Old, *args.Text)
	page.Effect = browser.Changed // it was read back, though it may be out of view
	return c.after("changed the passage in "+ref.String())(page, err)
}

func (c *cua) fill(ctx context.Context, given []fieldArgs) (tool.Content, error) {
	var fields []browser.Field
	var refs []string
	for _, field := range given {
		if err := c.guard.Fill(field.Text); err != nil {
			return tool.Content{}, err
		}
		ref, err := browser.ParseRef(field.Ref)
		if err != nil {
			return tool.Content{}, err
		}
		fields = append(fields, browser.Field{Ref: ref, Text: field.Text})
		refs = append(refs, ref.String())
	}
	page, err := c.browser.Fill(ctx, fields)
	page.Effect = browser.Changed // each field was checked, and a password's line shows no change
	return c.after("typed into "+strings.Join(refs, ", "))(page, err)
}

type pressArgs struct {
	Key   string `json:"key"             help:"Such as Enter, ArrowDown or ctrl+a"`
	Times int    `json:"times,omitempty" help:"Presses"                            alias:"count,repeat" min:"0" max:"200"`
}

func (c *cua) press(ctx context.Context, args pressArgs) (tool.Content, error) {
	combo, err := keys.Parse(args.Key)
	times := max(args.Times, 1)
	for i := 0; i < times && err == nil; i++ {
		err = c.guard.Press(combo)
	}
	if err != nil {
		return tool.Content{}, err
	}
	if combo.Key == (keys.Key{}) {
		return tool.Content{}, fmt.Errorf("%.40q is only a modifier; add a key, as in ctrl+a", args.Key)
	}
	outcome := "pressed " + args.Key
	if times > 1 {
		outcome += fmt.Sprintf(" %d times", times)
	}
	return c.after(outcome)(c.browser.Press(ctx, combo, times))
}

type scrollArgs struct {
	Direction string `json:"direction"     enum:"up,down,left,right,top,bottom" help:"Which way"`
	Ref       string `json:"ref,omitempty"                                      help:"A pane, or anything in it"`
}

func (c *cua) scroll(ctx context.Context, args scrollArgs) (tool.Content, error) {
	ref, err := optionalRef(args.Ref)
	if err != nil {
		return tool.Content{}, err
	}
	page, err := c.browser.Scroll(ctx, ref, args.Direction)
	if page.Effect == browser.Unchanged {
		page.Effect = browser.Changed // a note says why
		return c.after("nothing moved")(page, err)
	}
	return c.after("scrolled "+args.Direction)(page, err)
}

type selectArgs struct {
	Ref    string   `json:"ref"    help:"The list's ref"`
	Values []string `json:"values" help:"Options, by text or value" alias:"value,option,options,text" min:"1"`
}

func (c *cua) choose(ctx context.Context, args selectArgs) (tool.Content, error) {
	ref, err := browser.ParseRef(args.Ref)
	if err != nil {
		return tool.Content{}, err
	}
	return c.after(fmt.Sprintf("selected %.100q in %s", strings.Join(args.Values, ", "), ref))(c.browser.Select(ctx, ref, args.Values))
}

type dialogArgs struct {
	Accept bool   `json:"accept"         help:"true for OK, false for Cancel"`
	Text   string `json:"text,omitempty" help:"The answer to a prompt"        is:"secret"`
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
