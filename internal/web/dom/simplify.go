package dom

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const (
	// MaxElements is the most elements in a page.
	MaxElements = 200_000
	// MaxAddress is the most bytes in the address of a link, an image or the page's base.
	MaxAddress = 8 << 10
	// maxAttribute is how many bytes of any other attribute are read.
	maxAttribute = 2 << 10
	// maxRepeated is how many bytes of attributes the tree may have beyond the size of the page.
	maxRepeated = 4 << 20
	// inertPrefix turns the name of a formatting element into one that the parser has no rule for.
	inertPrefix = "inert-"
)

// A simplifier writes a page again without what nobody reads, and without what is costly to parse.
//
// HTML has a parser reopen each unclosed <b> or <font> in every later paragraph, so a small page
// can make a huge tree. Those elements go to the parser under other names. All text is written escaped,
// so the parser meets no tag that was not counted here.
type simplifier struct {
	*html.Tokenizer
	page     *Page
	out      bytes.Buffer
	attrs    []html.Attribute // of the current tag
	elements int
	svgDepth int
}

func simplify(ctx context.Context, source string, page *Page) ([]byte, error) {
	s := simplifier{Tokenizer: html.NewTokenizer(cancellable{ctx.Err, strings.NewReader(source)}), page: page}
	s.out.Grow(len(source) / 2)
	s.out.WriteString("<!DOCTYPE html><body>")
	for s.elements <= MaxElements {
		switch kind := s.Next(); kind {
		case html.ErrorToken:
			return s.out.Bytes(), ctx.Err()
		case html.TextToken:
			s.text(s.Raw())
		case html.StartTagToken, html.SelfClosingTagToken:
			s.elements++
			s.startTag(kind == html.SelfClosingTagToken)
		case html.EndTagToken:
			s.endTag()
		}
	}
	return nil, fmt.Errorf("the page is too large: it has more than %d elements", MaxElements)
}

func (s *simplifier) text(raw []byte) {
	if bytes.IndexByte(raw, '<') >= 0 {
		raw = bytes.ReplaceAll(raw, []byte("<"), []byte("&lt;"))
	}
	s.out.Write(raw)
}

// isShape is true of the commonest parts of a drawing, which are much of a page's bytes and hold no text.
func isShape(name []byte) bool {
	switch string(name) {
	case "path", "g", "use", "rect", "circle", "polygon", "line", "stop":
		return true
	}
	return false
}

func (s *simplifier) startTag(selfClosing bool) {
	name, hasAttrs := s.TagName()
	tag := atom.Lookup(name)
	if tag == atom.Link || tag == atom.Source || s.svgDepth > 0 && isShape(name) {
		return
	}
	written := safeName(tag, name)
	s.readAttributes(hasAttrs)
	s.page.Schema.readItemType(s.attr("itemtype"))
	if tag == atom.Noscript || selfClosing && s.svgDepth > 0 {
		s.NextIsNotRawText()
	} else if s.readUnseen(tag) {
		return
	}
	if tag == atom.Svg && !selfClosing {
		s.svgDepth++
	}
	if written == "" {
		return
	}
	s.write("<", written)
	for _, a := range s.attrs {
		s.write(" ", a.Key, `="`, html.EscapeString(a.Val), `"`)
	}
	if selfClosing {
		s.out.WriteByte('/')
	}
	s.out.WriteByte('>')
}

func (s *simplifier) write(parts ...string) {
	for _, part := range parts {
		s.out.WriteString(part)
	}
}

func (s *simplifier) endTag() {
	name, _ := s.TagName()
	tag := atom.Lookup(name)
	switch tag {
	case atom.Svg:
		s.svgDepth = max(s.svgDepth-1, 0)
	case atom.P, atom.Br:
		s.elements++ // even alone, these end tags make an element
	}
	if written := safeName(tag, name); written != "" {
		s.write("</", written, ">")
	}
}

// safeName returns the name under which a tag goes to the parser, or "" if it does not.
func safeName(tag atom.Atom, name []byte) string {
	switch tag {
	case atom.B, atom.Big, atom.Code, atom.Em, atom.Font, atom.I, atom.Nobr, atom.S, atom.Small, atom.Strike, atom.Strong,
		atom.Tt, atom.U:
		return inertPrefix + tag.String()
	case atom.Noscript, atom.Template:
		return "div"
	case atom.Xmp, atom.Plaintext:
		return "pre"
	case atom.Html, atom.Head, atom.Body, atom.Frameset, atom.Frame, atom.Link, atom.Meta, atom.Base, atom.Source,
		atom.Script, atom.Style, atom.Title, atom.Textarea, atom.Iframe, atom.Noembed, atom.Noframes:
		return ""
	}
	return string(name)
}

func restoreName(n *html.Node) {
	if name, inert := strings.CutPrefix(n.Data, inertPrefix); inert && n.Type == html.ElementNode {
		n.Data = name
		n.DataAtom = atom.Lookup([]byte(name))
	}
}

func (s *simplifier) readAttributes(more bool) {
	s.attrs = s.attrs[:0]
	for more {
		var key, value []byte
		key, value, more = s.TagAttr()
		switch string(key) {
		case "href", "src", "content":
			// One byte over the limit is enough to tell that an address is too long.
			s.attrs = append(s.attrs, html.Attribute{Key: string(key), Val: string(value[:min(len(value), MaxAddress+1)])})
		case "style":
			// All that matters is whether it hides the element, keeps it from being selected, or strikes out, raises or lowers its text.
			if bytes.Contains(value, []byte("none")) || strikePattern.Match(value) || shiftPattern.Match(value) {
				s.attrs = append(s.attrs, html.Attribute{Key: "style", Val: string(value[:min(len(value), maxAttribute)])})
			}
		case "class", "id", "role", "hidden", "title", "alt", "type", "start", "colspan", "rowspan", "checked",
			"aria-label", "aria-hidden", "aria-controls", "aria-labelledby", "aria-modal", "aria-expanded",
			"itemprop", "itemtype", "rel", "http-equiv", "property", "alttext", "encoding", "shadowrootmode",
			"data-lang", "data-language", "data-testid":
			text := string(value)
			if len(text) > maxAttribute {
				text = strings.ToValidUTF8(text[:maxAttribute], "")
			}
			s.attrs = append(s.attrs, html.Attribute{Key: string(key), Val: text})
		}
	}
}

func (s *simplifier) attr(key string) string { return Attr(&html.Node{Attr: s.attrs}, key) }

// readUnseen takes what is of use from an element that is not shown, and reports whether it was one.
func (s *simplifier) readUnseen(tag atom.Atom) bool {
	switch tag {
	case atom.Title:
		if title := s.rawText(); s.svgDepth > 0 {
			s.out.WriteString("<desc role=" + svgTitle + ">" + html.EscapeString(title) + "</desc>")
		} else {
			s.page.Title = cmp.Or(s.page.Title, Collapse(title))
		}
	case atom.Script:
		s.readScript(strings.ToLower(s.attr("type")))
	case atom.Style:
		s.page.readStyles(s.rawText())
	case atom.Textarea, atom.Iframe, atom.Noembed, atom.Noframes:
		s.Next() // its text, or its end tag
	case atom.Frame:
		address := html.EscapeString(s.attr("src"))
		s.out.WriteString(`<p>Frame: <a href="` + address + `">` + address + "</a></p>")
	case atom.Base:
		s.page.Base = cmp.Or(s.page.Base, s.attr("href"))
	case atom.Meta:
		if strings.EqualFold(s.attr("http-equiv"), "refresh") {
			s.page.Refresh = cmp.Or(s.page.Refresh, s.attr("content"))
		}
		switch s.attr("property") {
		case "og:type":
			s.page.Schema.OpenGraph = strings.ToLower(s.attr("content"))
		case "og:description":
			s.page.Schema.readSummary(s.attr("content"))
		}
	case atom.Template:
		if s.attr("shadowrootmode") == "" {
			s.attrs = []html.Attribute{{Key: "role", Val: templateRole}}
		}
		return false
	default:
		return false
	}
	return true
}

func (s *simplifier) readScript(kind string) {
	switch {
	case strings.HasPrefix(kind, "math/tex"):
		s.out.WriteString(`<math alttext="` + html.EscapeString(s.rawText()) + `"></math>`)
	case strings.Contains(kind, "ld+json"):
		s.page.Schema.readJSON(s.rawText())
	default:
		s.page.Scripted = s.page.Scripted || kind == "" || kind == "module" || strings.Contains(kind, "javascript")
		s.Next()
	}
}

// rawText reads the content of an element that can hold nothing but text.
func (s *simplifier) rawText() string {
	if s.Next() != html.TextToken {
		return ""
	}
	return string(s.Text())
}
