// Package extract finds the main content of a page by its structure: landmarks, the words in class names, repeated
// blocks, link density and structured data. It has no rule for any one site.
//
// A discussion is reduced to its posts. Any other page loses its furniture, and then all that is outside the smallest
// element which holds most of the rest.
//
// An article keeps its warnings, side notes, tables and every tab of an example. A post comes under its author and date, without
// signatures or the comments on an answer. An entry of a listing keeps its link, but not its picture. Exponents and indices
// come as 10^6 and H_{2}O, formulas as TeX between dollar signs, icons as their labels, and code without its line numbers.
// Elements that are hidden, and that nothing on the page opens, are never kept.
//
// The thresholds were tuned on half of the sites in the sample that docs/performance.md describes, and checked on the others.
package extract

import (
	"context"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/mcps/mcps/internal/web/dom"
)

// Content is what was kept of a page. Sizes are in bytes of text.
type Content struct {
	Root          *html.Node
	Kept, LeftOut int
	// LeftOutComments is set if readers' comments or reviews were left out.
	LeftOutComments bool
}

// Whole returns all of a page.
func Whole(page *dom.Page) Content {
	content := Content{Root: page.Body}
	for n := range page.Body.Descendants() {
		if n.Type == html.TextNode {
			content.Kept += len(strings.TrimSpace(n.Data))
		}
	}
	return content
}

// Main removes from a page all but its main content.
func Main(ctx context.Context, page *dom.Page) (Content, error) {
	e := &extractor{schema: page.Schema, body: build(page.Body, nil, false, glossary{})}
	e.root = e.body
	e.body.recount()
	all := e.body.text
	e.markLandmarks()

	if err := e.run(ctx, e.dropOverlays, e.findPosts); err != nil {
		return Content{}, err
	}
	steps := []func(){e.markCards, e.dropFurniture, e.classify, e.dropTeasers, e.dropRepeats, e.narrow, e.dropControls, e.tidyCards}
	if e.posts != nil {
		steps = []func(){e.keepPosts}
	}
	if err := e.run(ctx, steps...); err != nil {
		return Content{}, err
	}
	if e.root.text == 0 { // the page is all furniture, which is then what there is to read
		return Content{Root: page.Body}, nil
	}
	content := Content{
		Root:            e.root.Node,
		Kept:            e.root.text,
		LeftOut:         all - e.root.text,
		LeftOutComments: e.droppedComments,
	}
	e.root.prune()
	return content, nil
}

type extractor struct {
	schema dom.Schema
	body   *node
	// root is the element that is returned.
	root            *node
	kind            kind
	posts           []post // nil unless the page is a discussion
	droppedComments bool
}

// run takes steps in turn, each on measures that are up to date.
func (e *extractor) run(ctx context.Context, steps ...func()) error {
	for _, step := range steps {
		if err := ctx.Err(); err != nil {
			return err
		}
		step()
		e.body.recount()
	}
	return nil
}

// markLandmarks marks the page's heading and its main landmark, and all that holds them.
func (e *extractor) markLandmarks() {
	var title, main *node
	e.body.walk(func(n *node) bool {
		if n.isMain() && (main == nil || n.text > main.text) {
			main = n
		}
		// A heading that is all link is as a rule the site's name.
		if n.DataAtom == atom.H1 && n.text > 0 && (title == nil || title.link == title.text && n.link < n.text) {
			title = n
		}
		return n.DataAtom != atom.Nav
	})
	for n := title; n != nil; n = n.parent {
		n.holdsTitle = true
	}
	for n := main; n != nil; n = n.parent {
		n.holdsMain = true
	}
}

// prune applies to the page's own tree what was decided about n and all below it.
func (n *node) prune() {
	for child := range n.ChildNodes() {
		if n.bare && child.Type == html.TextNode {
			child.Data = " "
		}
	}
	for _, child := range n.children {
		if !child.dropped {
			child.prune()
			continue
		}
		n.InsertBefore(&html.Node{Type: html.TextNode, Data: " "}, child.Node) // or its neighbours would run together
		n.RemoveChild(child.Node)
	}
	if n.byline != nil {
		n.InsertBefore(n.byline, n.FirstChild)
	}
}
