package document

import (
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/mcps/mcps/internal/text/bom"
)

const (
	maxDepth = 200
	// maxElements bounds what is in memory at once, such as one table.
	maxElements = 1_000_000
)

var errTooComplex = fmt.Errorf("%w: its XML nests over %d deep, or has over a million elements in one piece", ErrTooLarge, maxDepth)

// An element is a piece of XML. Names are taken without their namespaces, which differ
// between editions of the standard. Its methods take a nil element as an empty one.
type element struct {
	name     string
	attrs    []xml.Attr
	text     []byte
	children []*element
	at       int // where it stands in its parent's text
	size     int // the number of elements, itself included
}

// eachElement calls visit with the outermost elements that have one of the names, and enter at the start of those around them.
func eachElement(ctx context.Context, content io.Reader, names []string, enter func(xml.StartElement), visit func(*element) error) error {
	decoder := xml.NewDecoder(bom.NewReader(content))
	// The standard allows only UTF-8 and UTF-16, and the latter has been decoded by now.
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	var open []*element // the wanted element that is being read, and those open inside it
	depth := 0
	for ctx.Err() == nil {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		switch token := token.(type) {
		case xml.StartElement:
			depth++
			if len(open) > 0 || slices.Contains(names, token.Name.Local) {
				started := &element{name: token.Name.Local, attrs: token.Attr}
				if len(open) > 0 {
					started.at = len(open[len(open)-1].text)
				}
				open = append(open, started)
				open[0].size++
			} else {
				enter(token)
			}
		case xml.CharData:
			if len(open) > 0 {
				inner := open[len(open)-1]
				inner.text = append(inner.text, token...)
			}
		case xml.EndElement:
			depth--
			open, err = closeElement(open, visit)
		}
		if err != nil {
			return err
		}
		if depth > maxDepth || len(open) > 0 && open[0].size > maxElements {
			return errTooComplex
		}
	}
	return ctx.Err()
}

// closeElement gives the innermost open element to its parent or, if it has none, to visit.
func closeElement(open []*element, visit func(*element) error) (stillOpen []*element, err error) {
	switch last := len(open) - 1; {
	case last < 0:
		return open, nil
	case last == 0:
		open[0].chooseAlternative()
		return open[:0], visit(open[0])
	default:
		open[last].chooseAlternative()
		open[last-1].children = append(open[last-1].children, open[last])
		return open[:last], nil
	}
}

// understood are the extensions of Office whose content is read, by the prefixes that all programs give them.
var understood = strings.Fields("wps wpg wpc wp14 w14 a14 p14 x14 c14 v cx cx1 cx2 cx4")

// chooseAlternative keeps one of the forms in which something is stored: a newer one if it is understood, or else the fallback.
func (e *element) chooseAlternative() {
	if e.name != "AlternateContent" || len(e.children) < 2 {
		return
	}
	chosen := slices.IndexFunc(e.children, func(c *element) bool {
		isUnknown := func(prefix string) bool { return !slices.Contains(understood, prefix) }
		return !slices.ContainsFunc(strings.Fields(c.attr("Requires")), isUnknown)
	})
	chosen = max(chosen, 0)
	e.children = e.children[chosen : chosen+1]
}

func (e *element) attr(name string) string {
	return e.findAttr(func(a xml.Attr) bool { return a.Name.Local == name })
}

// relationID returns the id of the relation that e refers to, which is not the id of e itself.
func (e *element) relationID() string {
	return e.findAttr(func(a xml.Attr) bool { return a.Name.Local == "id" && strings.HasSuffix(a.Name.Space, "relationships") })
}

func (e *element) findAttr(match func(xml.Attr) bool) string {
	if e == nil {
		return ""
	}
	if i := slices.IndexFunc(e.attrs, match); i >= 0 {
		return e.attrs[i].Value
	}
	return ""
}

// number returns an attribute as a number, or 0.
func (e *element) number(name string) int {
	n, _ := strconv.Atoi(e.attr(name))
	return n
}

func (e *element) flag(name string) bool { return e.attr(name) == "1" || e.attr(name) == "true" }

// isOn reads a switch, which is on if it is there and does not say otherwise.
func (e *element) isOn() bool {
	return e != nil && !slices.Contains([]string{"0", "false", "off"}, e.attr("val"))
}

func (e *element) orEmpty() *element {
	if e == nil {
		return &element{}
	}
	return e
}

// mixed yields each child with the text before it, and then the last text with nil.
func (e *element) mixed(yield func(string, *element) bool) {
	if e == nil {
		return
	}
	done := 0
	for _, child := range e.children {
		if !yield(string(e.text[done:child.at]), child) {
			return
		}
		done = child.at
	}
	yield(string(e.text[done:]), nil)
}

// allText returns the text in e and all below it.
func (e *element) allText() string {
	var all strings.Builder
	for text, child := range e.mixed {
		all.WriteString(text)
		all.WriteString(child.allText())
	}
	return all.String()
}

func (e *element) content() string {
	if e == nil {
		return ""
	}
	return string(e.text)
}

// child follows a path of names downwards, taking the first of each.
func (e *element) child(path ...string) *element {
	for _, name := range path {
		if e == nil {
			return nil
		}
		i := slices.IndexFunc(e.children, func(c *element) bool { return c.name == name })
		if i < 0 {
			return nil
		}
		e = e.children[i]
	}
	return e
}

// below yields the outermost elements inside e that have one of the names.
func (e *element) below(names ...string) iter.Seq[*element] {
	return func(yield func(*element) bool) { e.walk(names, yield) }
}

func (e *element) walk(names []string, yield func(*element) bool) bool {
	if e == nil {
		return true
	}
	for _, c := range e.children {
		if slices.Contains(names, c.name) {
			if !yield(c) {
				return false
			}
		} else if !c.walk(names, yield) {
			return false
		}
	}
	return true
}

// firstBelow returns the first element inside e that has one of the names, or nil.
func (e *element) firstBelow(names ...string) *element {
	for found := range e.below(names...) {
		return found
	}
	return nil
}
