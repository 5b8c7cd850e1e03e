//go:build cgo

package chunk

import "strings"

// usesInTree asks the syntax tree what each occurrence of a name is.
func usesInTree(l *Language, text, name string) (places []int, parsed bool) {
	text = endLine(text)
	tree := newTree(l, text)
	if tree == nil {
		return nil, false
	}
	defer tree.Close()
	root := tree.RootNode()
	for end := 0; ; {
		skipped := strings.Index(text[end:], name)
		if skipped < 0 {
			return places, true
		}
		start := end + skipped
		end = start + len(name)
		node := root.DescendantForByteRange(uint(start), uint(end))
		first, last := int(node.StartByte()), int(node.EndByte())
		switch kind := node.Kind(); {
		case kind == "preproc_arg":
			// The body of a C macro is not parsed.
			for _, place := range l.usesInText(text[first:last], name) {
				places = append(places, first+place)
			}
			end = max(end, last)
		case first == start && last == end && isName(kind), kind == "simple_symbol" && first+1 == start && last == end:
			places = append(places, start)
		}
	}
}

func isName(node string) bool {
	return strings.Contains(node, "identifier") || node == "constant" || node == "name"
}
