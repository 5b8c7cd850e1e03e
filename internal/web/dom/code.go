package dom

import (
	"bytes"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// flattenCode makes a block of highlighted code into a <pre> that holds only its text, and has its language as data-lang.
func flattenCode(block *html.Node) {
	var code codeWriter
	code.node(block)
	language := languageOf(block)
	rename(block, atom.Pre)
	block.Attr = []html.Attribute{{Key: "data-lang", Val: language}}
	setText(block, strings.Trim(strings.ReplaceAll(code.String(), "\u00a0", " "), "\n"))
}

type codeWriter struct {
	bytes.Buffer
	// owed is set after an element that is a line, until something follows: a line break of its own would be a second one.
	owed bool
}

func (w *codeWriter) node(n *html.Node) {
	switch {
	case n.Type == html.TextNode:
		if w.owed && !strings.HasPrefix(n.Data, "\n") {
			w.WriteByte('\n')
		}
		w.owed = false
		w.WriteString(n.Data)
	case n.DataAtom == atom.Br:
		w.owed = false
		w.WriteByte('\n')
	case isCopyButton(n), n.DataAtom == atom.Svg, isLineNumber(n):
	case IsBlock(n) && n.DataAtom != atom.Td, HasClass(n, "line", "code-line", "token-line"):
		w.line(n)
	default:
		w.children(n)
	}
}

func (w *codeWriter) children(n *html.Node) {
	for child := range n.ChildNodes() {
		// White space between rows or blocks is the layout of the HTML, not of the code.
		between := child.Type == html.TextNode && strings.TrimSpace(child.Data) == "" &&
			(child.PrevSibling != nil && IsBlock(child.PrevSibling) || child.NextSibling != nil && IsBlock(child.NextSibling))
		if !between {
			w.node(child)
		}
	}
}

func (w *codeWriter) line(n *html.Node) {
	if w.owed || w.inLine() {
		w.WriteByte('\n')
	}
	w.owed = false
	start := w.Len()
	w.children(n)
	w.owed = w.inLine() || w.Len() == start
}

func (w *codeWriter) inLine() bool { return w.Len() > 0 && !bytes.HasSuffix(w.Bytes(), []byte("\n")) }

// isCopyButton tells that button from a name in the code that can be clicked.
func isCopyButton(n *html.Node) bool {
	return n.DataAtom == atom.Button && strings.Contains(strings.ToLower(Attr(n, "class")+Text(n)), "copy")
}

// isLineNumber is true of an element that is marked as a line's number, or a column of them, and holds only digits.
func isLineNumber(n *html.Node) bool {
	class := strings.ToLower(Attr(n, "class"))
	style := strings.ReplaceAll(Attr(n, "style"), " ", "")
	marked := HasClass(n, "ln", "lnt", "lntd", "gl") || strings.Contains(style, "user-select:none") ||
		slices.ContainsFunc([]string{"lineno", "linenum", "line-num", "line_num", "line-no", "gutter", "blob-num", "ln-num", "select-none"},
			func(part string) bool { return strings.Contains(class, part) })
	return marked && holdsOnlyNumbers(n, maxGutterDepth)
}

// maxGutterDepth is how deep the numbers lie in a column of them.
const maxGutterDepth = 6

func holdsOnlyNumbers(n *html.Node, depth int) bool {
	if n.Type == html.TextNode {
		return strings.Trim(n.Data, "0123456789 \t\n\u00a0.:|") == ""
	}
	for child := range n.ChildNodes() {
		if depth == 0 || !holdsOnlyNumbers(child, depth-1) {
			return false
		}
	}
	return true
}

// isCodeTable is true of a table whose first cell holds line numbers.
func isCodeTable(n *html.Node) bool {
	if n.DataAtom != atom.Table {
		return false
	}
	for range 3 { // its body, its first row, and that row's first cell
		n = firstElement(n)
		if n == nil {
			return false
		}
	}
	return n.DataAtom == atom.Td && isLineNumber(n)
}

// languageOf looks where highlighters name a language: on the block, its <code>, or a wrapper.
func languageOf(block *html.Node) string {
	code := Find(block, func(n *html.Node) bool { return n.DataAtom == atom.Code })
	for _, n := range []*html.Node{code, block, block.Parent, block.Parent.Parent} {
		if n == nil {
			continue
		}
		names := []string{Attr(n, "data-lang"), Attr(n, "data-language")}
		for class := range strings.FieldsSeq(Attr(n, "class")) {
			for _, prefix := range []string{"language-", "lang-", "highlight-source-", "highlight-"} {
				if name, ok := strings.CutPrefix(class, prefix); ok {
					names = append(names, name)
				}
			}
		}
		if i := slices.IndexFunc(names, isLanguage); i >= 0 {
			return names[i]
		}
	}
	return ""
}

func isLanguage(name string) bool {
	return name != "" && len(name) < 20 && name != "default" && name != "auto" && !strings.ContainsAny(name, "` \t\n")
}
