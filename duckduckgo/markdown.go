package main

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"codeberg.org/readeck/go-readability/v2"
	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const (
	maxElements = 200_000
	// Markdown repeats an indent on every line and a span in every row, so a small
	// page could otherwise make a huge text.
	maxIndent = 10
	maxSpan   = 50
)

// toMarkdown converts a page's article or, if it has none or whole is set, its body.
func toMarkdown(source string, address *url.URL, whole bool) (title, markdown string, err error) {
	doc, err := goquery.NewDocumentFromReader(strings.NewReader(source))
	if err != nil {
		return "", "", fmt.Errorf("cannot read the page's HTML: %w", err)
	}
	if n := doc.Find("*").Length(); n > maxElements {
		return "", "", fmt.Errorf("the page is too large: it has %d elements and the limit is %d", n, maxElements)
	}
	title = collapse(doc.Find("head title").First().Text())
	if declared, err := address.Parse(doc.Find("base[href]").AttrOr("href", "")); err == nil {
		address = declared
	}
	doc.Find(`script, style, template, svg, [hidden], img[src^="data:"], img:not([alt]), img[alt=""]`).Remove()
	content := doc.Get(0)
	tame(content, address, 0)
	if !whole && readability.CheckDocument(content) {
		parser := readability.NewParser()
		parser.KeepClasses = true // they name the language of a code block
		if article, err := parser.ParseDocument(content, address); err == nil && article.Node != nil {
			content = article.Node
		}
	}
	text, err := converter.NewConverter(converter.WithPlugins(
		base.NewBasePlugin(), commonmark.NewCommonmarkPlugin(),
		table.NewTablePlugin(table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal), table.WithHeaderPromotion(true), table.WithNewlineBehavior(table.NewlineBehaviorPreserve)),
	)).ConvertNode(content)
	return title, string(text), err
}

// tame makes links absolute, and bounds indents and the spans of cells.
func tame(n *html.Node, address *url.URL, indent int) {
	switch n.DataAtom {
	case atom.Blockquote, atom.Ul, atom.Ol:
		if indent++; indent > maxIndent {
			n.DataAtom, n.Data = atom.Div, "div"
		}
	}
	for i, attribute := range n.Attr {
		switch attribute.Key {
		case "href", "src":
			if target, err := address.Parse(strings.TrimSpace(attribute.Val)); err == nil {
				n.Attr[i].Val = target.String()
			}
		case "colspan", "rowspan":
			if span, _ := strconv.Atoi(attribute.Val); span > maxSpan {
				n.Attr[i].Val = "1"
			}
		}
	}
	for child := range n.ChildNodes() {
		tame(child, address, indent)
	}
}
