package dom

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
)

// formula returns a <math> element as TeX between dollar signs: its own source if it has one.
func formula(math *html.Node) string {
	source := Attr(math, "alttext")
	isSource := func(n *html.Node) bool { return n.Data == "annotation" && strings.Contains(Attr(n, "encoding"), "tex") }
	if annotation := Find(math, isSource); annotation != nil {
		source = Text(annotation)
	}
	if source == "" {
		var tex texWriter
		tex.children(math, "")
		source = tex.String()
	}
	return "$" + Collapse(source) + "$"
}

// isDrawnFormula is true of the glyphs that KaTeX and MathJax lay out beside a formula's MathML or source.
func isDrawnFormula(n *html.Node) bool {
	return n.Data == "mjx-math" || HasClass(n, "MathJax_Preview") || HasClass(n, "katex-html") && n.PrevSibling != nil
}

// A texWriter writes MathML as TeX.
type texWriter struct{ strings.Builder }

func (w *texWriter) node(n *html.Node) {
	if n.Type == html.TextNode {
		w.WriteString(strings.TrimSpace(n.Data))
		return
	}
	switch n.Data {
	case "annotation", "annotation-xml", "mphantom":
	case "msup", "mover":
		w.scripts(n, "^")
	case "msub", "munder":
		w.scripts(n, "_")
	case "msubsup", "munderover":
		w.scripts(n, "_", "^")
	case "mfrac":
		w.enclose(n, `\frac{`, "}{", "}")
	case "msqrt":
		w.enclose(n, `\sqrt{`, "", "}")
	case "mroot":
		w.enclose(n, "(", ")^{1/", "}")
	case "mfenced":
		w.enclose(n, "(", ", ", ")")
	case "mtable":
		w.children(n, ` \\ `)
	case "mtr":
		w.children(n, " & ")
	case "mtext":
		w.enclose(n, " ", "", " ")
	default:
		w.children(n, "")
	}
}

func (w *texWriter) enclose(n *html.Node, before, between, after string) {
	w.WriteString(before)
	w.children(n, between)
	w.WriteString(after)
}

func (w *texWriter) children(n *html.Node, between string) {
	for i, operand := range operands(n) {
		if i > 0 {
			w.WriteString(between)
		}
		w.node(operand)
	}
}

// scripts writes a base, and then each further operand after its mark.
func (w *texWriter) scripts(n *html.Node, marks ...string) {
	for i, operand := range operands(n) {
		if i > 0 && i <= len(marks) {
			w.WriteString(marks[i-1])
		}
		only := operand.FirstChild
		if only != nil && only == operand.LastChild && only.Type == html.TextNode && (i == 0 || utf8.RuneCountInString(only.Data) == 1) {
			w.node(operand)
			continue
		}
		w.WriteByte('{')
		w.node(operand)
		w.WriteByte('}')
	}
}

func operands(n *html.Node) (all []*html.Node) {
	for child := range n.ChildNodes() {
		if child.Type == html.ElementNode || strings.TrimSpace(child.Data) != "" {
			all = append(all, child)
		}
	}
	return all
}
