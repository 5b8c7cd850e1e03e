// Package dom reads HTML into a tree of what a reader would see, at a cost that is in proportion to the page.
package dom

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A Page is a parsed document.
type Page struct {
	Title string
	// Base and Refresh are the address of its <base> and the content of its refresh <meta>, as written.
	Base, Refresh string
	// Scripted is set if it has a script that a browser would run.
	Scripted bool
	// Schema is what its structured data says.
	Schema Schema
	Body   *html.Node

	struck []selector // of what its style sheets strike out
}

// Parse reads a page that is in UTF-8.
func Parse(ctx context.Context, source string) (*Page, error) {
	page := &Page{}
	plain, err := simplify(ctx, source, page)
	if err != nil {
		return nil, err
	}
	root, err := html.Parse(cancellable{ctx.Err, bytes.NewReader(plain)})
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the page's HTML: %w", err)
	}
	page.Body = Find(root, func(n *html.Node) bool { return n.DataAtom == atom.Body })
	// The parser opens an unclosed link again in each later paragraph, with all its attributes.
	attributes := 0
	for n := range page.Body.Descendants() {
		restoreName(n)
		for _, a := range n.Attr {
			attributes += len(a.Val)
		}
	}
	if attributes > len(source)+maxRepeated {
		return nil, fmt.Errorf("the page is too large: its unclosed links repeat more than %d MiB of attributes", maxRepeated>>20)
	}
	if err := page.applyStyles(ctx); err != nil {
		return nil, err
	}
	normalise(page.Body)
	return page, nil
}

// A cancellable reader stops a parser that takes no context.
type cancellable struct {
	cancelled func() error
	io.Reader
}

func (c cancellable) Read(p []byte) (int, error) {
	if err := c.cancelled(); err != nil {
		return 0, err
	}
	return c.Reader.Read(p)
}

// Attr returns an attribute's value, or "".
func Attr(n *html.Node, key string) string {
	for _, a := range n.Attr {
		if a.Key == key {
			return a.Val
		}
	}
	return ""
}

// HasAttr reports whether an attribute is there, even with no value.
func HasAttr(n *html.Node, key string) bool {
	return slices.ContainsFunc(n.Attr, func(a html.Attribute) bool { return a.Key == key })
}

// Find returns the first node below n that is wanted, or nil.
func Find(n *html.Node, wanted func(*html.Node) bool) *html.Node {
	for child := n.FirstChild; child != nil; child = child.NextSibling {
		if wanted(child) {
			return child
		}
		if found := Find(child, wanted); found != nil {
			return found
		}
	}
	return nil
}

// Text returns the text in n, with its white space as it is.
func Text(n *html.Node) string {
	if n.Type == html.TextNode {
		return n.Data
	}
	var text strings.Builder
	for below := range n.Descendants() {
		if below.Type == html.TextNode {
			text.WriteString(below.Data)
		}
	}
	return text.String()
}

// Collapse makes each run of white space one space, and trims the ends.
func Collapse(text string) string { return strings.Join(strings.Fields(text), " ") }

// IsBlock reports whether an element starts on a line of its own.
func IsBlock(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Address, atom.Article, atom.Aside, atom.Blockquote, atom.Body, atom.Caption, atom.Center, atom.Dd, atom.Details,
		atom.Dialog, atom.Div, atom.Dl, atom.Dt, atom.Fieldset, atom.Figcaption, atom.Figure, atom.Footer, atom.Form, atom.Header,
		atom.Hgroup, atom.Hr, atom.Legend, atom.Li, atom.Main, atom.Menu, atom.Nav, atom.Noscript, atom.Ol, atom.P, atom.Pre,
		atom.Section, atom.Summary, atom.Table, atom.Tbody, atom.Td, atom.Tfoot, atom.Th, atom.Thead, atom.Tr, atom.Ul:
		return true
	}
	return HeadingLevel(n) > 0
}

// HeadingLevel returns 1 to 6 for a heading, and 0 for any other node.
func HeadingLevel(n *html.Node) int {
	return 1 + slices.Index([]atom.Atom{atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6}, n.DataAtom)
}

// HasClass reports whether an element has one of the classes, in any letter case.
func HasClass(n *html.Node, names ...string) bool {
	for class := range strings.FieldsSeq(Attr(n, "class")) {
		if slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, class) }) {
			return true
		}
	}
	return false
}

func rename(n *html.Node, to atom.Atom) {
	n.DataAtom = to
	n.Data = to.String()
	n.Namespace = ""
}

// setText makes a text all that an element holds.
func setText(n *html.Node, text string) {
	for n.FirstChild != nil {
		n.RemoveChild(n.FirstChild)
	}
	n.AppendChild(&html.Node{Type: html.TextNode, Data: text})
}
