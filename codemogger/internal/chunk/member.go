package chunk

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Readers report these two kinds like any other, and Read makes members of them.
const (
	field = "field" // of a type: a variable, a constant, a case, or a method that is only declared
	local = "local" // a function or type inside a short function
)

// A Member is a name that is too small to be a chunk, such as a field or a case of an enum.
type Member struct {
	Name string
	Line int
}

func isMember(c Chunk) bool { return c.Kind == field || c.Kind == local }

// attach gives each field to the innermost type around it, and each other member to the innermost chunk.
func attach(chunks, members []Chunk, lines int) {
	innermost, types := make([]*Chunk, lines+1), make([]*Chunk, lines+1)
	for i := range chunks {
		for line := chunks[i].Start; line <= chunks[i].End; line++ {
			innermost[line] = &chunks[i]
			if hasMembers(chunks[i].Kind) {
				types[line] = &chunks[i]
			}
		}
	}
	type key struct {
		holder *Chunk
		name   string
	}
	seen := map[key]bool{}
	slices.SortStableFunc(members, func(a, b Chunk) int { return a.Line - b.Line })
	for _, m := range members {
		line := min(m.Line, lines)
		holder := innermost[line]
		if m.Kind == field && types[line] != nil {
			holder = types[line]
		}
		if holder != nil && m.Name != "" && m.Name != "_" && !seen[key{holder, m.Name}] {
			seen[key{holder, m.Name}] = true
			holder.Members = append(holder.Members, Member{label(m.Name), line})
		}
	}
}

var (
	ownAssignment = regexp.MustCompile(`^\s*(?:self\.|this\.|@)([\pL_][\pL\d_]*)\s*(?::[^=]+)?=[^=]`)
	rubyAccessor  = regexp.MustCompile(`^\s*(?:attr_(?:reader|writer|accessor)[\s(]([^#]*)|alias_method[\s(]([^,]*))`)
)

// undeclaredFields finds those that no syntax declares: what a constructor assigns, and Ruby's accessors.
func (l *Language) undeclaredFields(chunks []Chunk, lines []string) (found []Chunk) {
	scanned := 0
	for _, c := range chunks {
		if c.Name != "__init__" && c.Name != "constructor" && c.Name != "initialize" {
			continue
		}
		for line := max(c.Line, scanned+1); line <= c.End; line++ {
			scanned = line
			if groups := ownAssignment.FindStringSubmatch(lines[line-1]); groups != nil {
				found = append(found, Chunk{Kind: field, Name: groups[1], Line: line})
			}
		}
	}
	if l.Name != "ruby" {
		return found
	}
	for i, line := range lines {
		if groups := rubyAccessor.FindStringSubmatch(line); groups != nil {
			for _, symbol := range strings.Split(groups[1]+groups[2], ":")[1:] {
				found = append(found, Chunk{Kind: field, Name: symbol[:l.nameLength(symbol)], Line: i + 1})
			}
		}
	}
	return found
}

// A span is a part of a text.
type span struct{ start, end int }

// items cuts code at its outermost commas, up to a semicolon or a bracket that closes.
func items(code string, from int) (all []span) {
	depth := 0
	angles := 0
	for at := from; at < len(code); at++ {
		switch b := code[at]; {
		case b == '(' || b == '[' || b == '{':
			depth++
		case depth == 0 && strings.IndexByte(")]};", b) >= 0:
			return append(all, span{from, at})
		case b == ')' || b == ']' || b == '}':
			depth--
		case b == '<' && at > 0 && unicode.IsLetter(rune(code[at-1])) && !strings.HasPrefix(code[at:], "<<"):
			angles++
		case b == '>' && angles > 0:
			angles--
		case b == ',' && depth == 0 && angles == 0:
			all = append(all, span{from, at})
			from = at + 1
		}
	}
	return append(all, span{from, len(code)})
}

// A listing finds the members that a type has in a list, and not each in a statement of its own.
type listing struct {
	kinds []string
	// opener is the bracket before a list with commas, of which pattern sees each item. Without one, it sees the whole type.
	opener  string
	pattern *regexp.Regexp // the last group that matches is a name
}

func listed(kinds, opener, pattern string) listing {
	return listing{strings.Fields(kinds), opener, regexp.MustCompile(pattern)}
}

// find takes the masked code of a type.
func (l listing) find(code string) (names []span) {
	parts := []span{{0, len(code)}}
	if l.opener != "" {
		at := strings.Index(code, l.opener)
		if at < 0 || l.opener == "(" && strings.ContainsAny(code[:at], "{\n") {
			return nil
		}
		parts = items(code, at+1)
	}
	for _, part := range parts {
		for _, groups := range l.pattern.FindAllStringSubmatchIndex(code[part.start:part.end], -1) {
			for len(groups) > 2 && groups[len(groups)-1] < 0 {
				groups = groups[:len(groups)-2]
			}
			names = append(names, span{part.start + groups[len(groups)-2], part.start + groups[len(groups)-1]})
		}
	}
	return names
}
