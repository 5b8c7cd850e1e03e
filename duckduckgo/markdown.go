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
	// Markdown repeats an indent on every line and fills out every row of a table, so
	// a small page could otherwise make a huge text.
	maxIndent = 10
	maxCells  = 500_000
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
	doc.Find(`script, style, template, svg, [hidden]:not([hidden=until-found]), img[src^="data:"], img:not([alt]), img[alt=""]`).Remove()
	content := doc.Get(0)
	tame(content, address, 0)
	tameTables(doc)
	if !whole && readability.CheckDocument(content) {
		parser := readability.NewParser()
		parser.KeepClasses = true // they name the language of a code block
		if article, err := parser.ParseDocument(content, address); err == nil && article.Node != nil {
			content = article.Node
		}
	}
	text, err := converter.NewConverter(converter.WithPlugins(
		base.NewBasePlugin(), commonmark.NewCommonmarkPlugin(commonmark.WithLinkEmptyContentBehavior(commonmark.LinkBehaviorSkip)),
		table.NewTablePlugin(table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal),
			table.WithHeaderPromotion(true), table.WithNewlineBehavior(table.NewlineBehaviorPreserve)),
	)).ConvertNode(content)
	return title, string(text), err
}

// tame makes links absolute, and bounds indents.
func tame(n *html.Node, address *url.URL, indent int) {
	switch n.DataAtom {
	case atom.Blockquote, atom.Ul, atom.Ol:
		indent++
		if indent > maxIndent {
			n.DataAtom = atom.Div
			n.Data = "div"
		}
	}
	for i, attribute := range n.Attr {
		if attribute.Key != "href" && attribute.Key != "src" {
			continue
		}
		if target, err := address.Parse(strings.TrimSpace(attribute.Val)); err == nil {
			n.Attr[i].Val = target.String()
		}
	}
	for child := range n.ChildNodes() {
		tame(child, address, indent)
	}
}

// tameTables leaves as plain lines the tables that would pass maxCells between them.
func tameTables(doc *goquery.Document) {
	left := float64(maxCells)
	for _, table := range doc.Find("table").EachIter() {
		if cells := mostCells(table); cells <= left {
			left -= cells
		} else {
			table.Get(0).DataAtom = atom.Div
			table.Get(0).Data = "div"
		}
	}
	// Outside a Markdown table, nothing else keeps cells apart.
	for _, cell := range doc.Find("td, th").Nodes {
		cell.AppendChild(&html.Node{Type: html.TextNode, Data: " "})
	}
}

// mostCells bounds the size of a table once its spans are filled in and its rows made even.
func mostCells(table *goquery.Selection) float64 {
	span := func(cell *goquery.Selection, name string) float64 {
		n, _ := strconv.Atoi(cell.AttrOr(name, ""))
		return float64(max(n, 1))
	}
	var rows, widest, tallest float64
	for _, group := range table.Children().EachIter() {
		for _, row := range group.Children().EachIter() {
			var width float64
			for _, cell := range row.Children().EachIter() {
				width += span(cell, "colspan")
				tallest = max(tallest, span(cell, "rowspan"))
			}
			rows++
			widest = max(widest, width)
		}
	}
	// A cell that spans rows pushes those below it to the right.
	return (rows + tallest) * widest * tallest
}
