package browser

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A line is one line of a snapshot.
type line struct {
	depth           int
	ref             Ref
	role, text, box string
	focused, inView bool
}

func (l line) String() string {
	text := strings.Repeat("  ", l.depth) + l.text + l.box
	if l.focused {
		text += " focused"
	}
	return text
}

func join(lines []line) string {
	texts := make([]string, len(lines))
	for i, l := range lines {
		texts[i] = l.String()
	}
	return strings.Join(texts, "\n")
}

// end returns the index that follows the last line inside lines[i].
func end(lines []line, i int) int {
	next := i + 1
	for next < len(lines) && lines[next].depth > lines[i].depth {
		next++
	}
	return next
}

// parents returns for each line the index of the one that it is inside, or -1.
func parents(lines []line) []int {
	all := make([]int, len(lines))
	for i, l := range lines {
		parent := i - 1
		for parent >= 0 && lines[parent].depth >= l.depth {
			parent = all[parent]
		}
		all[i] = parent
	}
	return all
}

// excerpt writes the chosen lines, under those that they are inside. A cell comes with its whole row, and "…" stands for a gap.
func excerpt(lines []line, chosen []bool) string {
	chosen = slices.Clone(chosen)
	holds := make([]bool, len(lines))
	above := parents(lines)
	for i, parent := range slices.Backward(above) {
		if (chosen[i] || holds[i]) && parent >= 0 {
			holds[parent] = true
			// A nameless wrapper tells nothing of where a line is.
			chosen[parent] = chosen[parent] || !strings.Contains(lines[parent].text, ` clickable ""`)
		}
	}
	var texts []string
	last := -1
	for i, l := range lines {
		parent := above[i]
		if !chosen[i] && (parent < 0 || !chosen[parent] || lines[parent].role != "row") {
			continue
		}
		if last >= 0 && last != i-1 {
			texts = append(texts, "…")
		}
		texts = append(texts, l.String())
		last = i
	}
	return strings.Join(texts, "\n")
}

// narrow writes the lines that a view asks for.
func (v View) narrow(lines []line) (string, error) {
	if v.Ref != 0 {
		i := slices.IndexFunc(lines, func(l line) bool { return l.ref == v.Ref })
		if i < 0 {
			return "", fmt.Errorf("%s is not on the page now; call browser_snapshot without it for the refs", v.Ref)
		}
		lines = lines[i:end(lines, i)]
	}
	if v.Text == "" {
		return join(lines), nil
	}
	quoted := strconv.Quote(fold(v.Text)) // as a line has it
	wanted := quoted[1 : len(quoted)-1]
	chosen := make([]bool, len(lines))
	for i, l := range lines {
		if !strings.Contains(fold(l.text), wanted) {
			continue
		}
		// Its neighbours come too, since a label and its control stand side by side.
		for near := max(i-1, 0); near < min(end(lines, i)+1, len(lines)); near++ {
			chosen[near] = chosen[near] || lines[near].depth >= l.depth
		}
	}
	if !slices.Contains(chosen, true) {
		return fmt.Sprintf("(none of the %d lines holds %.100q)", len(lines), v.Text), nil
	}
	return excerpt(lines, chosen), nil
}

// fold makes texts comparable whatever their letter case and spacing.
func fold(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), " ")) }
