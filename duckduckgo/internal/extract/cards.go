package extract

import "golang.org/x/net/html/atom"

const (
	// A card has from shortCard to longCard bytes of text, and at least shortTitle of them in a link.
	shortCard, longCard, shortTitle = 20, 1000, 12
	// mostCardLinks tells a card from a column of a menu.
	mostCardLinks = 7
	// fewestCards is how many cards make a listing.
	fewestCards = 6
)

// markCards marks the blocks that stand for other pages, as products or stories do: three or more siblings
// from one template, most of which have a link with a picture, a heading or some text of their own.
func (e *extractor) markCards() {
	e.body.walk(func(n *node) bool {
		if n.card || n.DataAtom == atom.Nav || n.DataAtom == atom.Footer {
			return false
		}
		if len(n.children) < 3 {
			return true
		}
		alike := map[string]int{}
		cards := map[string]int{}
		for _, child := range n.children {
			if !child.dropped && child.text > 0 {
				alike[child.signature()]++
			}
			if looksLikeCard(child) {
				cards[child.signature()]++
			}
		}
		for _, child := range n.children {
			if looksLikeCard(child) {
				key := child.signature()
				child.card = alike[key] >= 3 && 3*cards[key] >= 2*alike[key]
			}
		}
		return true
	})
}

func looksLikeCard(n *node) bool {
	switch {
	case n.dropped, n.links == 0, n.text < shortCard, n.text > longCard, n.codeBlocks > 0, n.DataAtom == atom.P, n.DataAtom == atom.Tr:
		return false
	case n.prices > 0 && n.images > 0:
		return true
	case n.away < shortTitle || n.links > mostCardLinks:
		return false
	}
	return n.images > 0 || n.lines >= 2 && n.links <= n.lines+2 && (n.headings > 0 || n.link < n.text)
}

// dropTeasers drops the rows of cards that lead away from a page which has content of its own.
func (e *extractor) dropTeasers() {
	if e.kind == listing {
		return
	}
	e.body.walk(func(n *node) bool {
		isRow := n.cards >= 2 && share(n.cardText, n.text) > 0.6 && n.linkDensity() > 0.3 && n.prose < 2*sentence
		n.dropped = isRow && !n.holdsTitle && !n.holdsMain && n.text < 2*e.body.prose
		return !n.card
	})
}

// tidyCards drops from each card what only repeats its link: the picture, and the title as plain text.
func (e *extractor) tidyCards() {
	e.root.walk(func(card *node) bool {
		if !card.card || card.away < shortTitle {
			return !card.card
		}
		titles := map[uint64]bool{}
		card.walk(func(n *node) bool {
			n.dropped = n.DataAtom == atom.Img || n.DataAtom == atom.A && titles[n.hash]
			if n.DataAtom == atom.A && n.away >= shortTitle {
				titles[n.hash] = true
			}
			return true
		})
		card.walk(func(n *node) bool {
			n.dropped = n.links == 0 && titles[n.hash]
			return n.DataAtom != atom.A
		})
		return false
	})
}
