package dom

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// maxRules is how many selectors that strike text out are taken from a page's own style sheets.
const maxRules = 200

var (
	commentPattern = regexp.MustCompile(`(?s)/\*.*?\*/`)
	strikePattern  = regexp.MustCompile(`(?i)text-decoration(?:-line)?\s*:[^;]*line-through`)
	shiftPattern   = regexp.MustCompile(`(?i)vertical-align\s*:\s*(super|sub)\b`)
)

// A selector has a step for an element, after those for what it must lie in.
type selector []step

type step struct {
	cascadia.Sel
	isChild bool // it lies directly in the step before
}

// readStyles takes the rules of a style sheet that strike text out.
func (p *Page) readStyles(sheet string) {
	if !strings.Contains(sheet, "line-through") {
		return
	}
	for rule := range strings.SplitSeq(commentPattern.ReplaceAllString(sheet, ""), "}") {
		opening := strings.LastIndexByte(rule, '{')
		if opening < 0 || !strikePattern.MatchString(rule[opening:]) {
			continue
		}
		selectors := rule[strings.LastIndexAny(rule[:opening], "{;")+1 : opening]
		for written := range strings.SplitSeq(selectors, ",") {
			if parsed := parseSelector(written); parsed != nil && len(p.struck) < maxRules {
				p.struck = append(p.struck, parsed)
			}
		}
	}
}

// parseSelector returns nil for one that depends on a state, such as :hover, or on siblings.
func parseSelector(written string) (parsed selector) {
	if strings.ContainsAny(written, ":+~") || len(written) > maxAttribute {
		return nil
	}
	isChild := false
	for part := range strings.FieldsSeq(strings.ReplaceAll(written, ">", " > ")) {
		if part == ">" {
			isChild = true
			continue
		}
		compound, err := cascadia.Parse(part)
		if err != nil {
			return nil
		}
		parsed = append(parsed, step{compound, isChild})
		isChild = false
	}
	return parsed
}

// matches goes up the tree once. The library would go back and try again, at a cost that a page could make endless.
func (s selector) matches(n *html.Node) bool {
	mustMatch := true
	for ; n != nil && len(s) > 0; n = n.Parent {
		last := s[len(s)-1]
		switch {
		case last.Match(n):
			mustMatch = last.isChild
			s = s[:len(s)-1]
		case mustMatch:
			return false
		}
	}
	return len(s) == 0
}

// applyStyles turns the styles that change what a text means into the elements that say the same.
func (p *Page) applyStyles(ctx context.Context) error {
	for _, n := range slices.Collect(p.Body.Descendants()) {
		if n.Type != html.ElementNode {
			continue
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		style := Attr(n, "style")
		if shift := shiftPattern.FindStringSubmatch(style); shift != nil && n.DataAtom == atom.Span {
			rename(n, atom.Lookup([]byte(strings.ToLower(shift[1][:3]))))
		}
		// The classes are those of Tailwind and Bootstrap, whose style sheets are in other files.
		isStruck := strikePattern.MatchString(style) || HasClass(n, "line-through", "text-decoration-line-through", "strikethrough")
		if isStruck || slices.ContainsFunc(p.struck, func(s selector) bool { return s.matches(n) }) {
			strike(n)
		}
	}
	return nil
}

// strike puts each text below n in a <del>, which leaves tables and lists as they are.
func strike(n *html.Node) {
	if n.DataAtom == atom.Del {
		return
	}
	for _, child := range slices.Collect(n.ChildNodes()) {
		if child.Type != html.TextNode {
			strike(child)
		} else if strings.TrimSpace(child.Data) != "" {
			struck := &html.Node{Type: html.ElementNode}
			rename(struck, atom.Del)
			n.InsertBefore(struck, child)
			n.RemoveChild(child)
			struck.AppendChild(child)
		}
	}
}
