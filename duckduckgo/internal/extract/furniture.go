package extract

import (
	"golang.org/x/net/html/atom"

	"github.com/mcps/mcps/internal/web/dom"
)

// A name is only a hint, since a wrapper called "sidebar-layout" may hold the whole article. An element with more than
// these shares of the page's prose and cards stays, whatever it is called.
const (
	mostInMeta      = 0.2
	mostInFurniture = 0.5
	mostInOverlay   = 0.7
	mostInEdge      = 0.8 // a banner or a footer
	mostInComments  = 0.95
)

const (
	// shortOpening is the most bytes of a text whose comments are the substance of the page, as a question's answers are.
	shortOpening = 1500
	// shortRepeat is the fewest bytes of a block that is dropped for saying the same as an earlier one.
	shortRepeat = 80
	// shortControl is the most bytes in the label of a control, and the mean in the links of a menu.
	shortControl = 30
)

// dropOverlays drops dialogs first, since a consent form can have more prose than the page.
func (e *extractor) dropOverlays() {
	e.body.walk(func(n *node) bool {
		if n.role == overlay && !n.holdsTitle && !n.holdsMain && !n.inSentence() && n.codeBlocks == 0 {
			isConsent := n.isCalled("cookie", "cookies", "consent", "gdpr")
			n.dropped = isConsent || share(n.prose, e.body.prose) < mostInOverlay && share(n.text, e.body.text) < mostInOverlay
		}
		return true
	})
}

func (e *extractor) dropFurniture() {
	e.body.walk(func(n *node) bool {
		isData := n.DataAtom == atom.Table && n.role == unknown && n.links < n.lines
		if n.role == note || n.DataAtom == atom.Code || isData {
			return false
		}
		n.dropped = n.role != unknown && e.isFurniture(n)
		if n.dropped && n.role == comments && n.lines > 2 && n.text-n.link > sentence {
			e.droppedComments = true
		}
		return true
	})
}

func (e *extractor) isFurniture(n *node) bool {
	if n.holdsMain || n.holdsTitle && (n.role != banner || n.linkDensity() < 0.5) || n.inSentence() {
		return false
	}
	weight := share(n.prose+n.cardText, e.body.prose+e.body.cardText)
	switch n.role {
	case banner:
		return isSiteBanner(n) && (weight < mostInEdge || n.linkDensity() > 0.7)
	case comments:
		return weight < mostInComments && !e.isSubstance(n)
	case footer:
		return weight < mostInEdge && !n.within(func(a *node) bool { return a.card || a.DataAtom == atom.Blockquote })
	case meta:
		return weight < mostInMeta && !n.within(func(a *node) bool { return a.card || a.role == comments })
	case sidebar:
		return weight < mostInFurniture && !isSideNote(n)
	case navigation:
		if n.DataAtom == atom.Nav {
			return weight < mostInFurniture || n.linkDensity() > 0.5
		}
		isText := n.prose > 3*sentence && 2*n.prose > n.text && n.linkDensity() < 0.2 && n.fields == 0
		isShelf := n.cards >= fewestCards && n.prices >= fewestCards && 2*n.cardText > e.body.cardText
		return weight < mostInFurniture && !isText && !isShelf
	}
	return weight < mostInFurniture
}

// isSiteBanner tells the top of a site from the heading of a section or a card, which have the same names.
func isSiteBanner(n *node) bool {
	inContent := n.within(func(a *node) bool {
		return a.DataAtom == atom.Article || a.DataAtom == atom.Section || a.card || a.isMain()
	})
	if inContent {
		return n.linkDensity() > 0.7 && n.links > 3
	}
	isHeading := n.text > 0 && n.linkDensity() < 0.4 || n.headings > 0 && n.links < 4
	return !isHeading || n.isCalled("announcement", "promo")
}

// isSideNote is true of plain text that stands among paragraphs or in an article.
func isSideNote(n *node) bool {
	among := n.parent.hasParagraph || n.DataAtom == atom.Aside && n.parent.DataAtom == atom.Article
	return among && n.linkDensity() < 0.25 && n.images+n.fields == 0
}

// isSubstance is true of comments that are what the page is for: the replies to a short text, or a long review.
func (e *extractor) isSubstance(n *node) bool {
	if n.isCalled("review", "reviews", "testimonial", "testimonials") {
		return n.isCalled("review") && n.prose > shortOpening && n.dates == 0
	}
	if n.within(func(a *node) bool { return a.role == comments && !a.holdsTitle }) {
		return true // part of comments that have stayed
	}
	return e.body.prose-n.prose < shortOpening && !e.saysArticle() && !e.saysProduct()
}

// dropRepeats drops second copies, as of a layout for phones or the slides of an endless carousel.
// A manual says the same of many things on purpose, so it is left alone.
func (e *extractor) dropRepeats() {
	if e.body.codeBlocks > 0 {
		return
	}
	seen := map[uint64]*node{}
	e.body.walk(func(n *node) bool {
		if n.text < shortRepeat || n.DataAtom == atom.Dd {
			return false
		}
		isEntry := e.kind == article && n.lines < 2
		// A wrapper has the same text as its only child.
		n.dropped = seen[n.hash] != nil && seen[n.hash] != n.parent && !isEntry
		seen[n.hash] = n
		return n.DataAtom != atom.Table
	})
}

// dropControls drops the buttons, forms and small menus that lie within the content.
func (e *extractor) dropControls() {
	// On a page that is largely links, a list of them is content.
	hasMenus := e.root.linkDensity() < 0.35
	e.root.walk(func(n *node) bool {
		if n == e.root || n.holdsTitle {
			return true
		}
		isTabs := dom.Attr(n.Node, "role") == "tablist" || n.isCalled("tabs", "tabbed", "tab") && n.parent.codeBlocks > 0
		if n.DataAtom == atom.Code || n.isDeclaration() {
			dropButtons(n)
			return false
		}
		if n.role == note || n.DataAtom == atom.Table || isTabs {
			return false
		}
		n.dropped = e.isControl(n) || hasMenus && isMenu(n)
		return true
	})
}

func (e *extractor) isControl(n *node) bool {
	inControl := func(a *node) bool { return a.own.links > 0 || a.card }
	switch {
	case n.DataAtom == atom.Form, n.DataAtom == atom.Fieldset:
		return n.prose+n.cardText < e.root.text/5 && n.prices+n.codeBlocks == 0
	case n.DataAtom == atom.Button, n.DataAtom == atom.A && n.isCalled("btn", "button", "cta"):
		// A button that unfolds an answer is its question.
		isHeading := dom.HasAttr(n.Node, "aria-expanded") || n.headings+n.parent.own.headings > 0
		return n.text < shortControl && !isHeading && !n.inSentence()
	case n.DataAtom == atom.Label:
		return n.text < maxLabel && n.parent.codeBlocks == 0 && !n.inSentence()
	case dom.HasClass(n.Node, "sr-only", "visually-hidden", "visuallyhidden", "screen-reader-text"):
		return n.block || n.within(inControl) // elsewhere it is the label of an icon
	case dom.Attr(n.Node, "role") == dom.IconRole:
		return n.within(func(a *node) bool { return a.own.links > 0 })
	case dom.Attr(n.Node, "aria-hidden") == "true":
		return n.prose == 0 && dom.Attr(n.Node, "role") != "tabpanel" && n.within(inControl)
	}
	return false
}

func dropButtons(code *node) {
	code.walk(func(n *node) bool {
		n.dropped = n.DataAtom == atom.Button
		return true
	})
}

// isMenu is true of a block of short links that no paragraph introduces.
func isMenu(n *node) bool {
	isLinks := n.block && n.links >= 3 && n.linkDensity() > 0.8 && n.link < n.links*shortControl
	return isLinks && n.cards == 0 && !n.parent.hasParagraph && !holdsDeclaration(n)
}

// holdsDeclaration is true if there is a signature in n, or code that is made of several links.
func holdsDeclaration(n *node) (found bool) {
	n.walk(func(below *node) bool {
		found = found || below.isDeclaration() || below.DataAtom == atom.Code && below.links > 1
		return !found
	})
	return found
}
