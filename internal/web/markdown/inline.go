package markdown

import (
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/mcps/mcps/internal/web/dom"
)

func (c *converter) inline(n *html.Node) {
	content := func() { c.children(n) }
	switch n.DataAtom {
	case atom.Br:
		c.separate(lineBreak)
	case atom.A:
		c.link(n)
	case atom.Img:
		c.image(n)
	case atom.Input:
		if dom.Attr(n, "type") == "checkbox" && n.Parent.DataAtom == atom.Li {
			c.text(map[bool]string{true: "[x] ", false: "[ ] "}[dom.HasAttr(n, "checked")])
		}
	case atom.B, atom.Strong:
		c.emphasis("**", content)
	case atom.I, atom.Em:
		c.emphasis("*", content)
	case atom.Del, atom.S, atom.Strike:
		c.emphasis("~~", content)
	case atom.Code, atom.Kbd, atom.Samp, atom.Tt:
		c.code(n)
	case atom.Sup:
		c.script("^", n)
	case atom.Sub:
		c.script("_", n)
	case atom.Button, atom.Label, atom.Time:
		c.space()
		content()
		c.space()
	default:
		if startsNewWord(n) && !c.inCode {
			c.space()
		}
		content()
	}
}

// startsNewWord is true of a styled element that directly follows another. Style sheets set those apart, as with a name and a price.
func startsNewWord(n *html.Node) bool {
	before := n.PrevSibling
	if before == nil || before.Type != html.ElementNode || dom.Attr(n, "class") == "" && n.DataAtom != atom.A {
		return false
	}
	// A drop capital, or a word that is animated letter by letter, is still one word.
	letter := before.FirstChild
	return letter == nil || letter.Type != html.TextNode || len(letter.Data) > 1
}

func (c *converter) emphasis(mark string, content func()) {
	if c.inCode || c.isOpen(mark) {
		content()
		return
	}
	c.marked(mark, mark, content)
}

func (c *converter) code(n *html.Node) {
	if c.inCode {
		c.children(n)
		return
	}
	opening, closing := "`", "`"
	if strings.Contains(dom.Text(n), "`") {
		opening, closing = "`` ", " ``"
	}
	c.inCode = true
	c.marked(opening, closing, func() { c.children(n) })
	c.inCode = false
}

// script writes an exponent or an index, which would otherwise run into its base.
func (c *converter) script(mark string, n *html.Node) {
	only := n.FirstChild
	if only == nil {
		return
	}
	text := ""
	if only == n.LastChild && only.Type == html.TextNode {
		text = strings.TrimSpace(only.Data)
	}
	isAlphanumeric := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	switch {
	case only.DataAtom == atom.A, text == "st", text == "nd", text == "rd", text == "th",
		text != "" && !strings.ContainsFunc(text, isAlphanumeric) && !strings.ContainsAny(text, "+-−"):
		c.children(n) // a footnote, an ordinal or a sign such as ®
	case text != "" && strings.TrimFunc(text, unicode.IsDigit) == "" && !continues(n), len(text) == 1 && !continues(n):
		c.marked(mark, "", func() { c.children(n) })
	default:
		c.marked(mark+"{", "}", func() { c.children(n) })
	}
}

// continues reports whether a letter or a digit follows an element at once.
func continues(n *html.Node) bool {
	next := n.NextSibling
	if next == nil || next.Type != html.TextNode {
		return next != nil
	}
	return strings.IndexFunc(next.Data, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) != 0
}

func (c *converter) link(n *html.Node) {
	if startsNewWord(n) && !c.inCode {
		c.space()
	}
	address := c.resolve(dom.Attr(n, "href"))
	if address == "" || c.inLink || c.inCode {
		c.children(n)
		return
	}
	c.inLink = true
	c.marked("[", "]("+address+")", func() { c.children(n) })
	c.inLink = false
}

func (c *converter) image(n *html.Node) {
	alt := strings.NewReplacer("[", "(", "]", ")").Replace(dom.Collapse(dom.Attr(n, "alt")))
	c.word("![" + alt + "](" + c.resolve(dom.Attr(n, "src")) + ")")
}

// resolve returns a whole address, or "" for one that leads to no other page.
func (c *converter) resolve(written string) string {
	written = strings.TrimSpace(written)
	if written == "" || written[0] == '#' || len(written) > dom.MaxAddress {
		return ""
	}
	target, err := c.base.Parse(written)
	if err != nil || target.Scheme == "javascript" || target.Scheme == "data" {
		return ""
	}
	address := strings.ReplaceAll(target.String(), " ", "%20")
	if strings.Count(address, "(") != strings.Count(address, ")") {
		address = strings.NewReplacer("(", "%28", ")", "%29").Replace(address)
	}
	return address
}
