package tool

import (
	"fmt"
	"sort"
	"strconv"
	"unicode/utf8"
)

// shortestCut is the length below which cutting a string would cost its meaning.
const shortestCut = 200

// shrink returns root as JSON of at most limit characters, or nil if that is
// impossible. It is the net under every tool: a handler that pages its own
// result never needs it.
func shrink(root *node, limit int) []byte {
	fits := func() bool { return utf8.RuneCount(root.appendJSON(nil)) <= limit }
	if fits() {
		return root.appendJSON(nil)
	}
	root.set("truncated", literal(true))

	whole := map[*node]string{}
	root.each(func(n *node) {
		if n.kind == stringNode && len(n.value) > shortestCut {
			whole[n] = n.value
		}
	})
	cutStrings := func(length int) {
		for n, value := range whole {
			n.value = cutMiddle(value, length)
		}
	}
	cutStrings(shortestCut)
	for !fits() {
		if !shortenLongestList(root, fits) {
			return nil
		}
	}
	spare := sort.Search(limit, func(extra int) bool {
		cutStrings(shortestCut + extra + 1)
		return !fits()
	})
	cutStrings(shortestCut + spare)
	return root.appendJSON(nil)
}

// shortenLongestList drops as few last items as it can from the list that
// takes the most room, and keeps the paging fields beside it true.
func shortenLongestList(root *node, fits func() bool) bool {
	var parent, list *node
	longest := 0
	root.each(func(n *node) {
		for _, child := range n.children {
			if child.kind != arrayNode || len(child.children) < 2 {
				continue
			}
			if size := len(child.appendJSON(nil)); size > longest {
				parent, list, longest = n, child, size
			}
		}
	})
	if list == nil {
		return false
	}
	items := list.children
	kept := max(1, sort.Search(len(items)-1, func(n int) bool {
		list.children = items[:n+1]
		return !fits()
	}))
	list.children = items[:kept]
	if count := parent.get("count"); count != nil && count.value == strconv.Itoa(len(items)) {
		count.value = strconv.Itoa(kept)
		if next := parent.get("next_offset"); next != nil {
			offset, _ := strconv.Atoi(next.value)
			next.value = strconv.Itoa(offset - len(items) + kept)
		}
	}
	return true
}

// cutMiddle returns s in at most length characters, keeping its start and end
// and saying how much is missing between them.
func cutMiddle(s string, length int) string {
	total := utf8.RuneCountInString(s)
	if total <= length {
		return s
	}
	const format = "[… %d characters cut …]"
	kept := max(0, length-utf8.RuneCountInString(fmt.Sprintf(format, total)))
	head, tail := kept-kept/4, kept/4
	return s[:runeOffset(s, head)] + fmt.Sprintf(format, total-kept) + s[runeOffset(s, total-tail):]
}
