package main

import (
	"fmt"
	"slices"
	"strings"
)

// gaps are the parts of a result that could not be read. Those with one cause are kept together, as after a rate limit.
type gaps []gap

type gap struct {
	parts []string
	cause string
}

// add does nothing if err is nil.
func (g *gaps) add(part string, err error) {
	if err == nil {
		return
	}
	i := slices.IndexFunc(*g, func(known gap) bool { return known.cause == err.Error() })
	if i < 0 {
		i = len(*g)
		*g = append(*g, gap{cause: err.Error()})
	}
	if !slices.Contains((*g)[i].parts, part) {
		(*g)[i].parts = append((*g)[i].parts, part)
	}
}

func (g gaps) notes() []string {
	return convert(g, func(one gap) string {
		return fmt.Sprintf("Could not read the %s: %s.", strings.Join(one.parts, ", "), one.cause)
	})
}

// qualify keeps a count of what was read from passing for a count of everything.
func (g gaps) qualify(tally string) string {
	if len(g) == 0 {
		return tally
	}
	return "incomplete; of those that could be read: " + tally
}
