package extract

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/mcps/mcps/internal/web/dom"
)

// mostSeries is how many series are tried, since each costs a pass over the page.
const mostSeries = 24

// A post is a message in a discussion.
type post struct {
	body *node
	// frame is the largest element that holds no other post. It has the author and the date.
	frame *node
}

// A series is the outermost elements that have one class, which may be the bodies of posts.
type series struct {
	bodies []*node
	measure
}

// findPosts finds the posts if the page is a discussion. Forum software gives the body of each post one class, whether
// it is the question or a nested reply, and puts an author and a date beside it.
func (e *extractor) findPosts() {
	declared := e.schema.Has("DiscussionForumPosting", "QAPage", "SocialMediaPosting")
	var widest, best series
	for _, s := range seriesOf(e.body) {
		switch {
		case !arePosts(framed(s.bodies), declared):
		case widest.bodies == nil:
			widest, best = s, s
		case s.text < best.text && len(s.bodies) >= len(widest.bodies) && proseOutside(s, widest) < s.prose/6:
			best = s // the same posts, with less around them
		}
	}
	if best.bodies == nil {
		return
	}
	posts := framed(best.bodies)
	if declared || e.isMostly(posts, best.text) {
		e.posts = posts
	}
}

// isMostly tells a discussion from an article or a product that has comments.
func (e *extractor) isMostly(posts []post, text int) bool {
	opening := 0
	for _, n := range e.openingOf(posts[0]) {
		opening += n.text
	}
	longest := 2000
	if e.saysArticle() || e.saysProduct() {
		longest = 500
	}
	return opening <= longest && share(opening+text, e.body.text-e.body.link) >= 0.25
}

// seriesOf returns those that hold a fair part of the page's prose, the most first.
func seriesOf(body *node) []series {
	byClass := map[string]*series{}
	open := map[string]int{}
	var visit func(n *node)
	visit = func(n *node) {
		if n.dropped || n.text == 0 || n.DataAtom == atom.Nav || n.DataAtom == atom.Footer || n.DataAtom == atom.Blockquote {
			return
		}
		var classes []string
		if n.block && n.own.headings == 0 {
			classes = strings.Fields(dom.Attr(n.Node, "class"))
		}
		for _, class := range classes {
			if byClass[class] == nil {
				byClass[class] = &series{}
			}
			if s := byClass[class]; open[class] == 0 {
				s.bodies = append(s.bodies, n)
				s.add(n.measure)
			}
			open[class]++
		}
		for _, child := range n.children {
			visit(child)
		}
		for _, class := range classes {
			open[class]--
		}
	}
	visit(body)

	maps.DeleteFunc(byClass, func(_ string, s *series) bool { return len(s.bodies) < 2 || share(s.prose, body.prose) < 0.15 })
	var all []series
	for _, class := range slices.Sorted(maps.Keys(byClass)) {
		all = append(all, *byClass[class])
	}
	slices.SortStableFunc(all, func(a, b series) int { return cmp.Or(b.prose-a.prose, b.text-a.text) })
	all = slices.CompactFunc(all, func(a, b series) bool { return slices.Equal(a.bodies, b.bodies) })
	return all[:min(len(all), mostSeries)]
}

func framed(bodies []*node) []post {
	held := map[*node]int{} // how many bodies are in an element, counted up to two
	for _, body := range bodies {
		for n := body; n != nil && held[n] < 2; n = n.parent {
			held[n]++
		}
	}
	posts := make([]post, len(bodies))
	for i, body := range bodies {
		frame := body
		for held[frame.parent] == 1 {
			frame = frame.parent
		}
		posts[i] = post{body, frame}
	}
	return posts
}

// arePosts is true if most are signed. Unless the page is a declared discussion, they must also be named as posts are,
// and not each have a title that leads elsewhere, as the entries of a blog's index do.
func arePosts(posts []post, declared bool) bool {
	signed, named := 0, 0
	titles := map[uint64]bool{}
	for _, p := range posts {
		hasAuthor := false
		isNamed := p.frame.parent.isCalled("comment", "post")
		p.frame.walk(func(n *node) bool {
			isNamed = isNamed || n.isCalled("post", "postbody", "message", "comment", "answer", "reply")
			if n.own.headings > 0 && n.text > shortControl && n.away > 0 {
				titles[n.hash] = true
			}
			hasAuthor = hasAuthor || n != p.body && isAuthor(n)
			return n != p.body
		})
		dated := p.frame.dates > p.body.dates
		if dated && (hasAuthor || p.frame.links > p.body.links) || declared && hasAuthor {
			signed++
		}
		if isNamed {
			named++
		}
	}
	isIndex := len(titles) > 2 && 2*len(titles) >= len(posts)
	return share(signed, len(posts)) >= 0.6 && (declared || share(named, len(posts)) >= 0.7 && !isIndex)
}

// proseOutside returns how much prose of the wide series the narrow one lacks, beside signatures and comments on a post.
func proseOutside(narrow, wide series) (lost int) {
	kept := setOf(narrow.bodies)
	around := ancestors(narrow.bodies...)
	for _, body := range wide.bodies {
		body.walk(func(n *node) bool {
			if kept[n] || n != body && !around[n] && (n.role == comments || n.isCalled("signature")) {
				return false
			}
			if n.isProse() {
				lost += n.lineText
			}
			return true
		})
	}
	return lost
}

// openingOf returns the title, and the prose between it and the first post.
func (e *extractor) openingOf(first post) (found []*node) {
	around := ancestors(first.frame)
	started := !e.body.holdsTitle
	ended := false
	e.body.walk(func(n *node) bool {
		ended = ended || n == first.frame
		switch {
		case ended:
			return false
		case around[n]:
			return true
		case n.holdsTitle && n.DataAtom == atom.H1:
			started = true
		case (n.role >= sidebar || n.isCalled("signature")) && !n.holdsTitle && !n.holdsMain:
			return false
		case !started || !n.isProse() && (!n.isRunningText() || n.parent.prose == 0):
			return true
		}
		found = append(found, n)
		return false
	})
	return found
}

// keepPosts drops all but the opening and the posts, each under its author and date.
func (e *extractor) keepPosts() {
	keep := e.openingOf(e.posts[0])
	for _, p := range e.posts {
		keep = append(keep, p.body)
		p.body.byline = p.byline()
		p.body.walk(func(n *node) bool {
			isChrome := (n.role >= navigation || n.isCalled("signature")) && 2*n.prose < p.body.text || n.DataAtom == atom.Button
			n.dropped = n != p.body && isChrome && !n.inSentence()
			return n.DataAtom != atom.Code
		})
	}
	around := ancestors(keep...)
	whole := setOf(keep)
	e.body.walk(func(n *node) bool {
		if !around[n] && n.role == comments && n.prose > 0 {
			e.droppedComments = true
		}
		return !whole[n]
	})
	keepOnly(e.body, keep)
}
