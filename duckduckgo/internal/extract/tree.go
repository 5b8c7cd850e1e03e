package extract

import (
	"slices"
	"strings"
	"unicode"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/mcps/mcps/internal/web/dom"
)

const (
	// sentence is the fewest bytes outside links in a line of prose.
	sentence = 60
	// maxLabel is the most bytes in a text that is taken for a price, a date or a name.
	maxLabel = 60
)

// A measure is what something holds. Text is counted in bytes, in which a word is about as long in any script.
type measure struct {
	text     int
	link     int // of text, in links and buttons
	away     int // of link, in links to other pages
	prose    int // of text, in lines that read as sentences, outside cards
	cardText int // of text, in cards

	lines, links, images, headings, prices, dates, fields, codeBlocks, cards int
}

func (m *measure) add(other measure) {
	m.text += other.text
	m.link += other.link
	m.away += other.away
	m.prose += other.prose
	m.cardText += other.cardText
	m.lines += other.lines
	m.links += other.links
	m.images += other.images
	m.headings += other.headings
	m.prices += other.prices
	m.dates += other.dates
	m.fields += other.fields
	m.codeBlocks += other.codeBlocks
	m.cards += other.cards
}

func (m *measure) linkDensity() float64 { return share(m.link, m.text) }

func share(part, whole int) float64 { return float64(part) / float64(max(whole, 1)) }

// A node is an element, with what is known of it.
type node struct {
	*html.Node
	parent   *node
	children []*node

	measure         // of all in it that was not dropped
	own     measure // of the element itself and the text directly in it
	// lineText and lineLink count the text that is in no block below it.
	lineText, lineLink int

	block        bool
	hasParagraph bool     // among its children
	names        []string // the words of its class and id
	role         role
	hash         uint64 // of its text

	holdsTitle, holdsMain bool
	card                  bool // one of several like blocks that each stand for another page
	dropped               bool
	bare                  bool       // only its children are kept, and not its own text
	byline                *html.Node // to go before its content
}

func build(element *html.Node, parent *node, inLink bool, g glossary) *node {
	// A custom element may be shown either way, and is nearly always a block.
	n := &node{Node: element, parent: parent, block: dom.IsBlock(element) || element.DataAtom == 0, names: g.namesOf(element)}
	n.role = roleOf(n)
	n.countElement()
	inLink = inLink || n.own.links > 0
	for child := range element.ChildNodes() {
		var hash uint64
		if child.Type == html.ElementNode {
			below := build(child, n, inLink, g)
			n.children = append(n.children, below)
			n.hasParagraph = n.hasParagraph || below.DataAtom == atom.P && below.hash != 0
			hash = below.hash
		} else if text := strings.TrimSpace(child.Data); text != "" {
			n.countText(text, inLink)
			hash = xxhash.Sum64String(text)
		}
		if hash != 0 {
			n.hash = n.hash*31 + hash
		}
	}
	return n
}

func (n *node) countElement() {
	switch {
	case n.DataAtom == atom.A && dom.HasAttr(n.Node, "href"), n.DataAtom == atom.Button:
		n.own.links = 1
	case n.DataAtom == atom.Img:
		n.own.images = 1
	case n.DataAtom == atom.Pre:
		n.own.codeBlocks = 1
	case n.DataAtom == atom.Time:
		n.own.dates = 1
	case n.DataAtom == atom.Input && dom.Attr(n.Node, "type") != "hidden":
		n.own.fields = 1
	case dom.HeadingLevel(n.Node) > 0:
		n.own.headings = 1
	}
}

func (n *node) countText(text string, inLink bool) {
	size := 0
	for word := range strings.FieldsSeq(text) {
		size += len(word) + 1
	}
	n.own.text += size
	if inLink {
		n.own.link += size
	}
	if size > maxLabel {
		return
	}
	if strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Sc, r) }) {
		n.own.prices++
	}
	if looksLikeDate(text) {
		n.own.dates++
	}
}

// looksLikeDate is true of a text with a year or a time of day in it, or that says how long ago.
func looksLikeDate(text string) bool {
	for number := range strings.FieldsFuncSeq(text, func(r rune) bool { return (r < '0' || r > '9') && r != ':' }) {
		isYear := len(number) == len("2000") && number >= "1990" && number < "2100"
		isTime := len(number) >= len("0:00") && number[len(number)-len(":00")] == ':'
		if isYear || isTime {
			return true
		}
	}
	return strings.HasSuffix(text, " ago")
}

// recount brings the measures up to date with what was dropped.
func (n *node) recount() {
	n.measure = n.own
	n.lineText, n.lineLink = n.own.text, n.own.link
	for _, child := range n.children {
		if child.dropped {
			continue
		}
		child.recount()
		n.add(child.measure)
		if !child.block {
			n.lineText += child.lineText
			n.lineLink += child.lineLink
		}
	}
	if n.block && n.lineText > 0 {
		n.lines++
	}
	if n.isProse() {
		n.prose += n.lineText
	}
	if n.DataAtom == atom.A && !strings.HasPrefix(dom.Attr(n.Node, "href"), "#") {
		n.away = n.link
	}
	if n.card {
		n.cards = 1
		n.cardText = n.text
		n.prose = 0
	}
}

// isProse is true of a block whose own line is code, or is long and less than half link.
func (n *node) isProse() bool {
	return n.block && (n.DataAtom == atom.Pre || n.lineText-n.lineLink >= sentence && 2*n.lineLink < n.lineText)
}

func (n *node) isMain() bool { return n.DataAtom == atom.Main || dom.Attr(n.Node, "role") == "main" }

// inSentence is true of an inline element with plain text beside it.
func (n *node) inSentence() bool {
	line := n
	for !line.block {
		line = line.parent
	}
	return line != n && line.lineText-line.lineLink-(n.text-n.link) >= sentence/3
}

func (n *node) isCalled(words ...string) bool {
	return slices.ContainsFunc(n.names, func(name string) bool { return slices.Contains(words, name) })
}

// walk visits n and all below it that was not dropped, in order. It enters a node only if visit returns true.
func (n *node) walk(visit func(*node) bool) {
	if n.dropped || !visit(n) || n.dropped {
		return
	}
	for _, child := range n.children {
		child.walk(visit)
	}
}

// within reports whether any element around n passes a test.
func (n *node) within(test func(*node) bool) bool {
	for above := n.parent; above != nil; above = above.parent {
		if test(above) {
			return true
		}
	}
	return false
}

// ancestors returns the nodes and all that holds any of them.
func ancestors(nodes ...*node) map[*node]bool {
	found := map[*node]bool{}
	for _, n := range nodes {
		for ; n != nil && !found[n]; n = n.parent {
			found[n] = true
		}
	}
	return found
}

func setOf(nodes []*node) map[*node]bool {
	set := make(map[*node]bool, len(nodes))
	for _, n := range nodes {
		set[n] = true
	}
	return set
}

// keepOnly drops all in root but some nodes and the elements around them.
func keepOnly(root *node, nodes []*node) {
	whole := setOf(nodes)
	around := ancestors(nodes...)
	root.walk(func(n *node) bool {
		n.dropped = !around[n]
		n.bare = !whole[n]
		return !whole[n]
	})
}

// signature is the same for siblings that come from one template.
func (n *node) signature() string {
	if len(n.names) == 0 {
		return n.Data
	}
	return n.Data + "." + n.names[0]
}
