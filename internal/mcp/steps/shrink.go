package steps

import (
	"sort"
	"strconv"
	"unicode/utf8"

	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/text/clip"
)

const (
	// shortestString is the length below which cutting a string would cost its meaning.
	shortestString = 200
	// fewestKeys spares records. An object with more keys is a map, and is cut as a list is.
	fewestKeys = 50
)

// shrink returns a copy of root whose JSON has at most limit characters, or nil if that is impossible.
// It keeps as many items of each list as it can, and then as much of each string.
//
// Both are binary searches, and each try stops at the limit, so the work hardly depends on what is thrown away.
func shrink(root *jsontree.Node, limit int) *jsontree.Node {
	// Counted once, so that no try has to read the whole of a huge string.
	lengths := map[*jsontree.Node]int{}
	root.Each(func(n *jsontree.Node) {
		if n.Kind == jsontree.String && len(n.Value) > shortestString {
			lengths[n] = utf8.RuneCountInString(n.Value)
		}
	})
	try := func(items, characters int) *jsontree.Node {
		c := cutter{items: items, characters: characters, room: limit, lengths: lengths}
		return c.copy(root)
	}
	items := sort.Search(limit, func(n int) bool { return try(n+1, shortestString) == nil })
	if items == 0 {
		return nil
	}
	spare := sort.Search(limit, func(n int) bool { return try(items, shortestString+n+1) == nil })
	return try(items, shortestString+spare)
}

// A cutter copies a tree, with a cap on every list and every string.
type cutter struct {
	items, characters int
	room              int
	lengths           map[*jsontree.Node]int
}

// copy returns nil once the room is used up.
func (c *cutter) copy(n *jsontree.Node) *jsontree.Node {
	copied := &jsontree.Node{Kind: n.Kind, Key: n.Key, Value: n.Value}
	children := n.Children
	switch n.Kind {
	case jsontree.String:
		if length := c.lengths[n]; length > c.characters {
			copied.Value = clip.MiddleCounted(n.Value, length, c.characters)
		}
		c.room -= clip.Size(copied.Value) + len(`""`)
	case jsontree.Array:
		children = children[:min(len(children), c.items)]
		c.room -= len("[]")
	case jsontree.Object:
		children = children[:min(len(children), max(c.items, fewestKeys))]
		c.room -= len("{}")
	default:
		c.room -= len(n.Value)
	}
	for _, child := range children {
		c.room -= len(",")
		if n.Kind == jsontree.Object {
			c.room -= clip.Size(child.Key) + len(`"":`)
		}
		inner := c.copy(child)
		if inner == nil {
			return nil
		}
		copied.Children = append(copied.Children, inner)
	}
	c.correctPaging(n, copied)
	if c.room < 0 {
		return nil
	}
	return copied
}

// correctPaging keeps the fields of a tool.Page true beside a list that was cut, so that the next page starts at the cut.
func (c *cutter) correctPaging(whole, cut *jsontree.Node) {
	count, err := strconv.Atoi(cut.Text("count"))
	if err != nil || count <= c.items {
		return
	}
	for _, list := range whole.Children[:len(cut.Children)] {
		if list.Kind != jsontree.Array || len(list.Children) != count {
			continue
		}
		cut.Set("count", jsontree.From(c.items))
		end, err := strconv.Atoi(cut.Text("next_offset"))
		if err != nil && cut.Text("truncated") == "false" {
			end, err = strconv.Atoi(cut.Text("total")) // it was the last page
			c.room -= len(`,"next_offset":`) + len(cut.Text("total"))
		}
		if err == nil {
			cut.Set("next_offset", jsontree.From(end-count+c.items))
		}
		return
	}
}
