package extract

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/mcps/mcps/internal/web/dom"
)

// A role is what an element is for, as far as its tag and its names tell.
type role int

// Where an element's names suggest several roles, the last in this list wins.
const (
	unknown role = iota
	note         // a warning, a tip or a footnote
	comments
	banner
	sidebar
	related
	meta // about the author or the filing of a text
	navigation
	footer
	overlay
)

// A glossary remembers the words in each list of classes, since a page uses the same few lists many times.
type glossary map[string][]string

// namesOf returns the words that an element's class, id or custom tag has for it.
func (g glossary) namesOf(element *html.Node) []string {
	labels := dom.Attr(element, "class")
	if testID := dom.Attr(element, "data-testid"); testID != "" {
		labels += " " + testID
	}
	if element.DataAtom == 0 {
		labels += " " + element.Data
	}
	if id := dom.Attr(element, "id"); id != "" && !isAnchor(element, id) {
		labels += " " + id
	}
	names, known := g[labels]
	if !known {
		names = wordsOf(labels)
		g[labels] = names
	}
	return names
}

func wordsOf(labels string) (names []string) {
	for label := range strings.FieldsSeq(labels) {
		// Utility classes describe a look, and may mention any other part of the page.
		if strings.ContainsAny(label, ":[(") {
			continue
		}
		words := splitName(label)
		if i := slices.IndexFunc(words, isQualifier); i >= 0 {
			words = words[:i]
		}
		names = append(names, words...)
	}
	return names
}

// isQualifier is true of a word after which a class tells a state or a subject, as in has-sidebar or tag-cookies.
func isQualifier(word string) bool {
	switch word {
	case "has", "with", "no", "not", "without", "is", "tag", "category", "enable", "show", "hide":
		return true
	}
	return false
}

// isAnchor is true of an id that was made from a heading, and so names a subject.
func isAnchor(element *html.Node, id string) bool {
	heading := element
	for range 3 {
		if dom.HeadingLevel(heading) > 0 || heading.DataAtom == atom.Dt {
			return heading == element || element.DataAtom == atom.Section || slices.Equal(splitName(id), splitName(firstText(heading)))
		}
		// The heading may be wrapped, and follow an empty anchor.
		heading = heading.FirstChild
		for heading != nil && heading.FirstChild == nil {
			heading = heading.NextSibling
		}
		if heading == nil {
			break
		}
	}
	return false
}

func firstText(element *html.Node) string {
	if text := dom.Find(element, func(n *html.Node) bool { return n.Type == html.TextNode }); text != nil {
		return text.Data[:min(len(text.Data), 2*maxLabel)]
	}
	return ""
}

// splitName finds the words in post-body, post_body2 and postBody.
func splitName(name string) (words []string) {
	start := 0
	var before rune
	for i, r := range name + " " {
		letter := unicode.IsLetter(r)
		if !letter || unicode.IsUpper(r) && unicode.IsLower(before) {
			if unicode.IsLetter(before) {
				words = append(words, strings.ToLower(name[start:i]))
			}
			start = i
		} else if !unicode.IsLetter(before) {
			start = i
		}
		before = r
	}
	return words
}

func roleOf(n *node) role {
	switch dom.Attr(n.Node, "role") {
	case "navigation", "menu", "menubar", "search", "toolbar":
		return navigation
	case "contentinfo":
		return footer
	case "dialog", "alertdialog", "tooltip":
		return overlay
	case "banner":
		return banner
	case "complementary":
		return sidebar
	case "note", "doc-footnote", "doc-notice", "doc-tip":
		return note
	case "main":
		return unknown
	}
	switch n.DataAtom {
	case atom.Nav:
		return navigation
	case atom.Footer:
		return footer
	case atom.Dialog:
		return overlay
	case atom.Main, atom.Body, atom.Pre, atom.Code, atom.Details:
		return unknown
	}
	found := unknown
	for _, name := range n.names {
		found = max(found, roleOfName(name))
	}
	switch {
	case n.isDeclaration():
		return unknown
	case found != unknown:
		return found
	case n.DataAtom == atom.Header:
		return banner
	case n.DataAtom == atom.Aside:
		return sidebar
	}
	return unknown
}

// isDeclaration is true of what is named as a piece of code, such as a function's signature, whose types are often all links.
func (n *node) isDeclaration() bool {
	return n.isCalled("signature", "signatures", "sig", "prototype", "declaration", "decl") || n.isCalled("code") && n.isCalled("header")
}

func roleOfName(name string) role {
	switch name {
	case "admonition", "callout", "warning", "caution", "sidenote", "marginnote", "footnote", "footnotes", "note", "tip":
		return note
	case "comments", "comment", "commentlist", "disqus", "respond", "reviews", "review", "testimonial", "testimonials":
		return comments
	case "header", "masthead", "topbar", "announcement", "promo":
		return banner
	case "sidebar", "aside", "rail":
		return sidebar
	case "related", "recommended", "recommendations", "recommendation", "upsell", "upsells", "similar", "trending", "popular", "recent",
		"recently":
		return related
	case "author", "byline", "meta", "bio", "tags":
		return meta
	case "nav", "navbar", "navigation", "menu", "megamenu", "submenu", "subnav", "breadcrumb", "breadcrumbs", "pagination",
		"pager", "toolbar", "toc", "share", "sharing", "social", "login", "filter",
		"filters", "facet", "facets", "sort", "ads", "advert", "advertisement":
		return navigation
	case "footer", "copyright", "newsletter", "subscribe", "signup":
		return footer
	case "cookie", "cookies", "consent", "gdpr", "modal", "popup", "drawer", "dialog", "tooltip", "popover", "dropdown", "minicart",
		"offcanvas", "flyout":
		return overlay
	}
	return unknown
}
