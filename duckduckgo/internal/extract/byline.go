package extract

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/mcps/mcps/internal/web/dom"
)

// byline returns a paragraph with a post's author and date, or nil if it has neither.
func (p post) byline() *html.Node {
	author := p.best(p.frame, rankAuthor)
	date := p.best(p.frame, p.rankDate)
	// A post that was edited has two names and two dates. The one near its author is when it was written.
	if author != nil && isDeclaredAuthor(author) && author.parent != p.frame {
		date = cmp.Or(p.best(author.parent.parent, p.rankDate), date)
	}
	var parts []string
	for _, n := range []*node{author, date} {
		if n != nil {
			parts = append(parts, dom.Collapse(dom.Text(n.Node)))
		}
	}
	if parts == nil {
		return nil
	}
	strong := &html.Node{Type: html.ElementNode, DataAtom: atom.Strong, Data: "strong"}
	strong.AppendChild(&html.Node{Type: html.TextNode, Data: strings.Join(parts, ", ")})
	paragraph := &html.Node{Type: html.ElementNode, DataAtom: atom.P, Data: "p"}
	paragraph.AppendChild(strong)
	return paragraph
}

// best returns the first short text of the highest rank above 0 in a part of a post, outside its body and the comments on it.
func (p post) best(part *node, rank func(*node) int) (found *node) {
	highest := 0
	around := map[*node]bool{}
	for n := p.body; n != p.frame.parent; n = n.parent {
		around[n] = true
	}
	part.walk(func(n *node) bool {
		if n == p.body || !around[n] && n.isCalled("comments") && n.lines > 1 {
			return false
		}
		if n.text > 0 && n.text <= maxLabel && !around[n] {
			if r := rank(n); r > highest {
				found = n
				highest = r
			}
		}
		return true
	})
	return found
}

func rankAuthor(n *node) int {
	switch {
	case n.text <= len("A "), n.dates > 0, n.lines > 1: // an avatar shows one letter
		return 0
	case n.DataAtom == atom.A && isDeclaredAuthor(n):
		return 3
	case n.DataAtom == atom.A && (isAuthor(n) || isAuthor(n.parent) || leadsToProfile(n)):
		return 2
	case isAuthor(n):
		return 1
	}
	return 0
}

// rankDate is higher for what is likelier to be when a post was written. The date in a profile is when its author joined.
func (p post) rankDate(date *node) int {
	if date.own.dates == 0 {
		return 0
	}
	for n := date; n != p.frame; n = n.parent {
		if n.isCalled("user", "profile", "postprofile", "author") && n.prose == 0 && n.lines > 2 {
			return 1
		}
	}
	if date.DataAtom == atom.Time {
		return 3
	}
	return 2
}

func isDeclaredAuthor(n *node) bool {
	return dom.Attr(n.Node, "itemprop") == "author" || dom.Attr(n.parent.Node, "itemprop") == "author"
}

func isAuthor(n *node) bool {
	return n.isCalled("author", "username", "creator", "user", "poster") || dom.Attr(n.Node, "itemprop") == "author"
}

func leadsToProfile(link *node) bool {
	address := dom.Attr(link.Node, "href")
	return slices.ContainsFunc([]string{"user", "member", "profile", "/u/", "/~", "/@"}, func(part string) bool {
		return strings.Contains(address, part)
	})
}
