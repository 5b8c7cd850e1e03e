// Package markdown writes a page from package dom as Markdown, for a model to read.
//
// It writes in one pass. Text is escaped only where it would read as a heading or a fence, since every
// backslash costs a token and spoils a name that is copied.
package markdown

import (
	"context"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/mcps/mcps/internal/web/dom"
)

const (
	// MaxSize is the most bytes of Markdown.
	MaxSize = 16 << 20
	// maxIndent is how deep lists and quotes are indented. An indent is repeated on every line.
	maxIndent = 10
)

// Write returns root as Markdown, with its links resolved against base.
func Write(ctx context.Context, root *html.Node, base *url.URL) (string, error) {
	c := converter{base: base, cancelled: ctx.Err, cellsLeft: maxCells}
	c.node(root)
	c.check()
	return strings.TrimRight(c.out.String(), " \n"), c.err
}

type converter struct {
	writer
	base      *url.URL
	cancelled func() error
	err       error
	cellsLeft int
	inLink    bool
	inCode    bool
}

// check ends the writing if it has been cancelled or has grown too large.
func (c *converter) check() {
	if c.err == nil && c.out.Len() > MaxSize {
		c.err = fmt.Errorf("the page is too large: as Markdown it passes %d MiB", MaxSize>>20)
	}
	if c.err == nil {
		c.err = c.cancelled()
	}
}

func (c *converter) node(n *html.Node) {
	c.check()
	switch {
	case c.err != nil:
	case n.Type == html.TextNode:
		c.text(n.Data)
	case dom.IsBlock(n):
		c.block(n)
	default:
		c.inline(n)
	}
}

func (c *converter) children(n *html.Node) {
	for child := range n.ChildNodes() {
		c.node(child)
	}
}

func (c *converter) block(n *html.Node) {
	gap := paragraphBreak
	if n.DataAtom == atom.Li || n.DataAtom == atom.Dd || isList(n) && n.Parent != nil && n.Parent.DataAtom == atom.Li {
		gap = lineBreak
	}
	c.separate(gap)
	switch level := dom.HeadingLevel(n); {
	case level > 0:
		c.heading(n, level)
	case isList(n):
		c.list(n)
	case n.DataAtom == atom.Blockquote:
		c.indented("> ", "> ", n)
	case n.DataAtom == atom.Pre:
		c.codeBlock(dom.Text(n), dom.Attr(n, "data-lang"))
	case n.DataAtom == atom.Table:
		c.table(n)
	default:
		c.children(n)
	}
	if n.DataAtom == atom.Dt {
		gap = lineBreak
	}
	c.separate(gap)
}

func isList(n *html.Node) bool { return n.DataAtom == atom.Ul || n.DataAtom == atom.Ol }

func (c *converter) heading(n *html.Node, level int) {
	if c.oneLine {
		c.children(n)
		return
	}
	c.indents = append(c.indents, indent{first: strings.Repeat("#", level) + " "})
	c.oneLine = true
	c.children(n)
	c.oneLine = false
	c.indents = c.indents[:len(c.indents)-1]
}

func (c *converter) list(n *html.Node) {
	number, err := strconv.ParseInt(dom.Attr(n, "start"), 10, 32)
	if err != nil {
		number = 1
	}
	for item := range n.ChildNodes() {
		if item.DataAtom != atom.Li {
			c.node(item)
			continue
		}
		marker := "- "
		if n.DataAtom == atom.Ol {
			marker = fmt.Sprintf("%d. ", number)
			number++
		}
		c.separate(lineBreak)
		c.indented(marker, strings.Repeat(" ", len(marker)), item)
	}
}

func (c *converter) indented(first, rest string, n *html.Node) {
	if len(c.indents) >= maxIndent || c.oneLine {
		c.children(n)
		return
	}
	c.indents = append(c.indents, indent{first: first, rest: rest})
	c.children(n)
	c.indents = c.indents[:len(c.indents)-1]
}

func (c *converter) codeBlock(code, language string) {
	if c.oneLine {
		c.marked("`", "`", func() { c.text(code) })
		return
	}
	fence := strings.Repeat("`", max(3, longestRun(code, '`')+1))
	c.verbatim(fence + language + "\n" + code + "\n" + fence)
}

func longestRun(text string, of byte) (longest int) {
	run := 0
	for i := range len(text) {
		run++
		if text[i] != of {
			run = 0
		}
		longest = max(longest, run)
	}
	return longest
}
