package dom

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// These roles mark elements between the simplifier and the normaliser, and after it.
const (
	svgTitle     = "svg-title"
	templateRole = "template"
	// IconRole is the role of a span that holds the label of an icon.
	IconRole = "icon"
	// FormulaRole is the role of a span that holds a formula.
	FormulaRole = "math"
)

// A normaliser removes what is not shown, and turns what is shown without being text into text.
type normaliser struct {
	// tabs holds the label of each tab, by its own id and by that of its panel.
	tabs map[string]string
	// controlled holds the ids of the elements that a button or a link opens.
	controlled map[string]bool
}

func normalise(body *html.Node) {
	z := normaliser{tabs: map[string]string{}, controlled: map[string]bool{}}
	z.findControls(body)
	z.children(body)
}

func (z normaliser) findControls(parent *html.Node) {
	for n := range parent.ChildNodes() {
		panel := Attr(n, "aria-controls")
		if fragment, local := strings.CutPrefix(Attr(n, "href"), "#"); local && panel == "" {
			panel = fragment
		}
		if panel != "" {
			z.controlled[panel] = true
		}
		if Attr(n, "role") != "tab" {
			z.findControls(n)
			continue
		}
		label := Collapse(Text(n))
		for _, id := range []string{Attr(n, "id"), panel} {
			if id != "" && len(label) < maxAttribute {
				z.tabs[id] = label
			}
		}
	}
}

func (z normaliser) children(parent *html.Node) {
	for _, n := range slices.Collect(parent.ChildNodes()) {
		if n.Type == html.ElementNode && !z.element(n) {
			parent.RemoveChild(n)
		}
	}
}

// element reports whether n stays.
func (z normaliser) element(n *html.Node) bool {
	switch {
	case Attr(n, "role") == templateRole, z.isHidden(n):
		return false
	case n.DataAtom == atom.Math:
		setSpan(n, FormulaRole, formula(n))
		return true
	case n.DataAtom == atom.Svg:
		return labelIcon(n)
	case n.DataAtom == atom.Img:
		return keepImage(n)
	case n.DataAtom == atom.Pre, isCodeTable(n):
		flattenCode(n)
		return Collapse(Text(n)) != ""
	case n.DataAtom == atom.Select, n.DataAtom == atom.Datalist, n.DataAtom == atom.Video, n.DataAtom == atom.Audio,
		n.DataAtom == atom.Canvas, n.DataAtom == atom.Rp:
		return false
	case isDrawnFormula(n):
		return false
	case isIcon(n):
		return labelIcon(n)
	}
	z.children(n)
	if Attr(n, "role") == "tabpanel" {
		z.labelPanel(n)
	}
	return true
}

// isHidden is true of what a reader cannot bring into view, as they can another tab or a folded answer.
func (z normaliser) isHidden(n *html.Node) bool {
	style := strings.ReplaceAll(strings.ToLower(Attr(n, "style")), " ", "")
	hidden := HasAttr(n, "hidden") && Attr(n, "hidden") != "until-found" || strings.Contains(style, "display:none")
	if !hidden || z.controlled[Attr(n, "id")] || Attr(n, "role") == "tabpanel" || Attr(n, "role") == "region" {
		return false
	}
	// React streams finished parts of a page in hidden elements with such ids, and a script moves them into place.
	if strings.HasPrefix(Attr(n, "id"), "S:") {
		return false
	}
	names := strings.ToLower(Attr(n, "class"))
	opens := slices.ContainsFunc([]string{"tab-", "tabs", "tabbed", "tabcontent", "tabpan", "accordion", "collaps", "faq", "spoiler"},
		func(part string) bool { return strings.Contains(names, part) })
	// A formula is often hidden beside a picture of itself.
	return !opens && (firstElement(n) == nil || firstElement(n).DataAtom != atom.Math)
}

func firstElement(n *html.Node) *html.Node {
	for child := range n.ChildNodes() {
		if child.Type == html.ElementNode {
			return child
		}
	}
	return nil
}

// labelPanel starts a tab's panel with the tab's label, without which two examples cannot be told apart.
func (z normaliser) labelPanel(panel *html.Node) {
	id := Attr(panel, "id")
	labelID := Attr(panel, "aria-labelledby")
	label := cmp.Or(z.tabs[id], z.tabs[labelID])
	if label == "" {
		return
	}
	// A label serves one panel, or many panels could repeat a long one.
	delete(z.tabs, id)
	delete(z.tabs, labelID)
	strong := &html.Node{Type: html.ElementNode}
	rename(strong, atom.Strong)
	setText(strong, label)
	paragraph := &html.Node{Type: html.ElementNode}
	rename(paragraph, atom.P)
	paragraph.AppendChild(strong)
	panel.InsertBefore(paragraph, panel.FirstChild)
}

// isIcon is true of an element that has a label in place of content.
func isIcon(n *html.Node) bool {
	labelled := Attr(n, "aria-label") != "" || Attr(n, "title") != ""
	if Attr(n, "role") == "img" && labelled {
		return true
	}
	empty := n.FirstChild == nil || n.FirstChild == n.LastChild && n.FirstChild.Type == html.TextNode && Collapse(n.FirstChild.Data) == ""
	return labelled && empty && (n.DataAtom == atom.I || n.DataAtom == atom.Span || n.DataAtom == 0)
}

// labelIcon puts an icon's label in its place, and reports whether it has one.
func labelIcon(n *html.Node) bool {
	label := cmp.Or(Attr(n, "aria-label"), Attr(n, "title"))
	if title := Find(n, func(n *html.Node) bool { return Attr(n, "role") == svgTitle }); title != nil && label == "" {
		label = Text(title)
	}
	// An icon that is hidden from screen readers only decorates, unless it has a tooltip.
	if Collapse(label) == "" || Attr(n, "aria-hidden") == "true" && Attr(n, "title") == "" {
		return false
	}
	setSpan(n, IconRole, " "+label+" ")
	return true
}

func keepImage(n *html.Node) bool {
	if Collapse(Attr(n, "alt")) == "" || Attr(n, "aria-hidden") == "true" {
		return false
	}
	if HasClass(n, "emoji", "math", "latex", "tex") {
		setSpan(n, "", Attr(n, "alt"))
	}
	return true
}

func setSpan(n *html.Node, role, text string) {
	rename(n, atom.Span)
	n.Attr = []html.Attribute{{Key: "role", Val: role}}
	setText(n, text)
}
