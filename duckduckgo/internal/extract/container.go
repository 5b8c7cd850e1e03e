package extract

import "golang.org/x/net/html/atom"

// A kind is what a page that is no discussion is for.
type kind int

const (
	sectioned kind = iota // as a manual or a company's page is
	article
	listing
	product
)

// longRun is how many bytes of prose in the paragraphs of one element make an article.
const longRun = 2500

func (e *extractor) saysArticle() bool {
	return e.schema.Has("Article", "NewsArticle", "BlogPosting", "TechArticle")
}

func (e *extractor) saysProduct() bool {
	return !e.saysArticle() && (e.schema.Has("Product", "ProductGroup") || e.schema.OpenGraph == "product")
}

func (e *extractor) classify() {
	area := e.body
	e.body.walk(func(n *node) bool {
		if n.holdsMain && share(n.text, e.body.text) > 0.3 {
			area = n
		}
		return n.holdsMain
	})
	saysList := e.schema.Has("CollectionPage", "ItemList", "SearchResultsPage") && !e.saysArticle()
	isShop := area.cards >= 2*fewestCards && area.prices >= 2*fewestCards && !e.saysArticle()
	cardsToProse := share(area.cardText, area.prose)
	switch {
	case e.saysProduct() && !saysList && area.cards < 20: // a shop's category may describe each product in it
		e.kind = product
	case area.cards >= fewestCards && (cardsToProse > 1 || (saysList || isShop) && cardsToProse > 0.2):
		e.kind = listing
	case longestRun(area) > longRun || e.saysArticle() && area.prose > shortOpening:
		e.kind = article
	}
}

// longestRun returns the most prose in the paragraphs of one element.
func longestRun(area *node) (longest int) {
	area.walk(func(n *node) bool {
		run := 0
		for _, child := range n.children {
			if !child.dropped && child.isRunningText() {
				run += child.prose
			}
		}
		longest = max(longest, run)
		return !n.card
	})
	return longest
}

// isRunningText is true of the elements that an author writes, as against those of a layout.
func (n *node) isRunningText() bool {
	switch n.DataAtom {
	case atom.P, atom.Pre, atom.Ul, atom.Ol, atom.Dl, atom.Blockquote:
		return true
	}
	return false
}

// weight is how much content an element has. Short lines, links and cards may be furniture, so they count for less.
func (e *extractor) weight(n *node) float64 {
	cardWorth := 0.3
	if e.kind == listing {
		cardWorth = 0.6
	}
	rest := n.text - n.prose - n.cardText
	links := min(n.link, rest)
	return float64(n.prose) + cardWorth*float64(n.cardText) + 0.4*float64(rest-links) + 0.25*float64(links)
}

// narrow keeps the smallest element that holds most of the content, and the title and lead if those are outside it.
func (e *extractor) narrow() {
	top := e.root
	var lead []*node
	for {
		var heaviest *node
		for _, child := range e.root.children {
			if !child.dropped && (heaviest == nil || e.weight(child) > e.weight(heaviest)) {
				heaviest = child
			}
		}
		if heaviest == nil || !e.suffices(heaviest) {
			break
		}
		if e.root.holdsTitle && !heaviest.holdsTitle {
			top = e.root
			lead = leadIn(e.root)
		}
		e.root = heaviest
	}
	if len(lead) > 1 {
		keepOnly(top, append(lead, e.root))
		e.root = top
	}
}

// leadIn returns the title, and the prose after it in the same child of parent.
func leadIn(parent *node) (lead []*node) {
	for _, child := range parent.children {
		child.walk(func(n *node) bool {
			if n.holdsTitle && n.DataAtom == atom.H1 || len(lead) > 0 && child.holdsTitle && n.isProse() {
				lead = append(lead, n)
				return false
			}
			return child.holdsTitle
		})
	}
	return lead
}

// suffices reports whether a child of the root can stand for it.
func (e *extractor) suffices(child *node) bool {
	need := 0.85
	switch {
	case child.lines < 3, child.card, child.isRunningText(), child.DataAtom == atom.Tbody:
		return false
	case child.holdsMain && child.holdsTitle:
		return e.weight(child) > 0.25*e.weight(e.root)
	case child.holdsTitle:
		need = 0.75
	case e.kind == product && e.root.holdsTitle: // the price is beside the name
		return false
	}
	for _, sibling := range e.root.children {
		if sibling != child && !sibling.dropped && continues(sibling, child) {
			return false
		}
	}
	return !e.root.isProse() && e.weight(child) > need*e.weight(e.root)
}

// continues is true of a sibling that is more of the same text, however short: a paragraph, a warning or another section.
func continues(sibling, of *node) bool {
	isSection := sibling.DataAtom == atom.Section && sibling.signature() == of.signature() && sibling.headings > 0 &&
		sibling.linkDensity() < 0.3 && !sibling.holdsTitle
	return isSection || sibling.isRunningText() && sibling.prose > 0 || sibling.role == note && sibling.text > 0
}
