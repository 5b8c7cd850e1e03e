package main

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/mcps/mcps/cua/internal/browser"
	"github.com/mcps/mcps/internal/mcp/simple"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/search/lookup"
)

type targetArgs struct {
	Text string `json:"text" alias:"ref,target,element" help:"Its text, or a ref such as @e5"`
}

type fillArgs struct {
	Field string `json:"field" alias:"ref,name" help:"Its label, or a ref such as @e5"`
	Text  string `json:"text"  alias:"value"    help:"The text or option"              is:"secret"`
	Old   string `json:"old,omitempty" is:"unlisted,secret" help:"Replace only this passage"`
}

type directionArgs struct {
	Direction string `json:"direction" enum:"up,down" help:"Which way"`
}

type keyArgs struct {
	Key string `json:"key" help:"Such as Enter"`
}

var refPattern = regexp.MustCompile(`^@?e\d+\b`)

var fieldsByName = lookup.Kind[browser.NamedRef]{
	Noun:  "field",
	Names: func(f browser.NamedRef) []string { return []string{f.Name} },
	Label: func(f browser.NamedRef) string { return fmt.Sprintf("%s %.80q", f.Ref, f.Name) },
}

// simpleTools are the browser's, under their own names, which the notes in a result use.
func (c *cua) simpleTools(full []tool.Tool) []tool.Tool {
	if !c.Browser {
		return full
	}
	set := &simple.Set{Full: full}
	spec := func(name, description string) simple.Spec {
		return simple.Spec{Name: "browser_" + name, Full: "browser_" + name, Description: description}
	}
	simple.Add(set, spec("navigate", "Open a web page."), func(_ context.Context, args navigateArgs) (simple.Args, error) {
		return simple.Args{"url": args.URL}, nil
	})
	simple.Add(set, spec("snapshot", "Read the open page."), func(_ context.Context, args pageArgs) (simple.Args, error) {
		return simple.Args{"ref": args.Ref, "text": args.Text, "offset": args.Offset}, nil
	})
	simple.Add(set, spec("click", "Click a link or a button."), func(_ context.Context, args targetArgs) (simple.Args, error) {
		if ref := refPattern.FindString(strings.TrimSpace(args.Text)); ref != "" {
			return simple.Args{"ref": ref}, nil
		}
		return simple.Args{"text": args.Text}, nil
	})
	simple.Add(set, spec("type", "Fill in a field."), c.fieldToFill)
	simple.Add(set, spec("press", "Press a key."), func(_ context.Context, args keyArgs) (simple.Args, error) {
		return simple.Args{"key": args.Key}, nil
	})
	simple.Add(set, spec("scroll", "Show more of a long list."), func(_ context.Context, args directionArgs) (simple.Args, error) {
		return simple.Args{"direction": args.Direction}, nil
	})
	simple.Add(set, spec("dialog", "Answer an alert."), func(_ context.Context, args acceptArgs) (simple.Args, error) {
		return simple.Args{"accept": args.Accept}, nil
	})
	return set.Tools
}

// pageArgs are not listed, but a result may advise them.
type pageArgs struct {
	Ref    string `json:"ref,omitempty"    is:"unlisted" help:"Only this element"`
	Text   string `json:"text,omitempty"   is:"unlisted" help:"Only the parts with this text"`
	Offset int    `json:"offset,omitempty" is:"unlisted" help:"Characters to skip"`
}

type acceptArgs struct {
	Accept bool `json:"accept" help:"true for OK"`
}

func (c *cua) fieldToFill(ctx context.Context, args fillArgs) (simple.Args, error) {
	if ref := refPattern.FindString(strings.TrimSpace(args.Field)); ref != "" {
		return simple.Args{"ref": ref, "text": args.Text, "old": args.Old}, nil
	}
	page, err := c.browser.Read(ctx, browser.View{Detail: browser.Compact})
	if err != nil {
		return nil, err
	}
	simple.Notes(ctx).Add(page.Notes...)
	field, sentence, err := fieldsByName.One(args.Field, page.Fields, lookup.Part)
	simple.Notes(ctx).Add(sentence)
	return simple.Args{"ref": field.Ref.String(), "text": args.Text, "old": args.Old}, err
}
