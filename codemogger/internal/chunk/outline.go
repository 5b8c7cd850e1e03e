package chunk

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// maxHead is how much of a line the rules see.
const maxHead = 400

// A rule recognises the first line of a definition. Its pattern has a group called name, and may have
// ones called kind and owner.
type rule struct {
	kind    string
	pattern *regexp.Regexp
	needs   need
}

type need int

const (
	nothing      need = iota
	body              // a block, or else it is a call or a prototype
	memberOrBody      // to be in a type, or else a block
	memberAndBody
	topLevel
)

// outline finds definitions by the look of their first lines, and their ends by indentation and brackets.
func (l *Language) outline(text string, written []string) (found []Chunk) {
	o := outliner{syntax: l.syntax, rules: l.rules(), written: written}
	o.lines, o.balanced = l.mask(strings.ReplaceAll(text, "\u00a0", " "))
	var around []Chunk
	for i := 0; i < len(o.lines); i++ {
		around = slices.DeleteFunc(around, func(c Chunk) bool { return c.End <= i })
		outer := Chunk{Kind: "namespace", End: len(o.lines)}
		if len(around) > 0 {
			outer = around[len(around)-1]
		}
		c, ok := o.definitionAt(i, outer)
		if !ok {
			continue
		}
		c.Start = o.annotated(i)
		o.lastLine = c.Line
		// A further clause of the function above makes that one longer.
		last := len(found) - 1
		if l.clauses && last >= 0 && found[last].Name == c.Name && found[last].Kind == c.Kind && isFunction(c.Kind) {
			found[last].End = c.End
		} else {
			found = append(found, c)
		}
		if isFunction(c.Kind) && c.End-c.Line < longFunction || len(around) == maxNesting {
			i = c.End - 1
		} else {
			around = append(around, c)
		}
	}
	return found
}

type outliner struct {
	syntax
	rules    []rule
	written  []string
	lines    []maskedLine
	balanced bool
	lastLine int // of the latest definition's head
}

func (o *outliner) definitionAt(i int, outer Chunk) (Chunk, bool) {
	line := o.lines[i]
	if line.code == "" || o.continues(i) || o.balanced && line.depth > maxDepth || isStatement(firstWord(line.code)) {
		return Chunk{}, false
	}
	for _, r := range o.rules {
		groups := r.pattern.FindStringSubmatch(line.code[:min(len(line.code), maxHead)])
		if groups == nil {
			continue
		}
		c := Chunk{Kind: r.kind, Line: i + 1}
		if at := r.pattern.SubexpIndex("kind"); at > 0 {
			c.Kind = kindOfKeyword(groups[at])
		}
		member := hasMembers(outer.Kind)
		switch {
		case r.needs == topLevel && (line.indent > 0 || outer.Kind != "namespace"),
			r.needs == memberAndBody && !member,
			r.needs != nothing && isFunction(outer.Kind):
			continue
		}
		c.End = o.end(i, outer.End)
		if (r.needs == body || r.needs == memberAndBody || r.needs == memberOrBody && !member) && !o.hasBody(i, c.End) {
			continue
		}
		// The name of a typedef follows its block.
		name := cmp.Or(groups[r.pattern.SubexpIndex("name")], firstWord(strings.TrimLeft(o.lines[c.End-1].code, "} *")))
		if name == `""` { // as a test in Zig is named
			_, name, _ = strings.Cut(o.written[i], `"`)
			c.Name, _, _ = strings.Cut(name, `"`)
		} else {
			c.Owner, c.Name = splitName(name)
		}
		if at := r.pattern.SubexpIndex("owner"); at > 0 {
			c.Owner = groups[at]
		}
		return c, c.Name != ""
	}
	return Chunk{}, false
}

func (o *outliner) continues(i int) bool {
	return o.lines[i].inString || i > 0 && strings.HasSuffix(o.lines[i-1].code, `\`)
}

// end returns the number of the last line of the definition whose first has index i.
func (o *outliner) end(i, limit int) int {
	first := o.lines[i]
	end := i + 1
	for j := i + 1; j < limit; j++ {
		line := o.lines[j]
		switch word := firstWord(line.code); {
		case o.continues(j), o.balanced && line.depth > first.depth:
		case strings.HasPrefix(first.code, "#define"):
			return end
		case line.code == "", line.code[0] == '#' && line.indent == 0:
			continue
		case line.indent > first.indent:
		case line.indent < first.indent:
			return end
		case word == "end", line.code[0] == '}' && !o.balanced:
			return j + 1
		case !strings.ContainsAny(line.code[:1], "{):") &&
			!slices.Contains([]string{"where", "rescue", "ensure", "catch", "after"}, word) && !o.isLabel(j):
			return end
		}
		end = j + 1
	}
	return end
}

// annotated returns the first line of the annotations above index i, each of which may take several.
func (o *outliner) annotated(i int) int {
	for above := i - 1; above >= o.lastLine; above-- {
		switch line := o.lines[above]; {
		case line.inString, o.balanced && line.depth > o.lines[i].depth:
		case strings.HasPrefix(line.code, "@") && line.indent == o.lines[i].indent:
			i = above
		case o.typeAbove && above == i-1 && firstWord(line.code) != "" && !strings.ContainsAny(line.code, ";:(){},"):
			return above + 1
		default:
			return i + 1
		}
	}
	return i + 1
}

// isLabel finds public: and the like, which matter where brackets cannot be trusted.
func (o *outliner) isLabel(i int) bool {
	word := firstWord(o.lines[i].code)
	return !o.balanced && o.lines[i].code == word+":" && !isStatement(word)
}

func (o *outliner) hasBody(from, to int) bool {
	return slices.ContainsFunc(o.lines[from:to], func(line maskedLine) bool {
		return strings.Contains(line.code, "{") || strings.Contains(line.code, "=>")
	})
}

func firstWord(code string) string {
	return strings.TrimSuffix(code, strings.TrimLeftFunc(code, func(r rune) bool {
		return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r)
	}))
}

func isStatement(word string) bool {
	switch word {
	case "if", "else", "for", "foreach", "while", "switch", "try", "catch",
		"return", "throw", "await", "import", "use", "using", "friend", "package":
		return true
	}
	return false
}

func kindOfKeyword(word string) string {
	switch word {
	case "fn", "def", "func", "fun":
		return "function"
	case "union", "data":
		return "struct"
	case "protocol", "@interface":
		return "interface"
	case "extension", "instance", "defimpl":
		return "impl"
	case "mod":
		return "namespace"
	case "defmodule":
		return "module"
	case "defprotocol", "mixin":
		return "trait"
	case "typealias", "newtype":
		return "type"
	case "actor":
		return "class"
	case "var", "let", "val":
		return "variable"
	}
	return word
}

// splitName takes the owner from a name such as Stack<T>::push or Router.prototype.use.
func splitName(written string) (owner, name string) {
	before, after, ok := strings.Cut(written, "operator")
	if ok && after != "" && firstWord(after) == "" && !strings.ContainsAny(after[:1], `."'?`) {
		if strings.HasSuffix(before, "::") {
			_, owner = splitName(before)
		}
		return owner, "operator" + after
	}
	depth := 0
	bare := strings.Map(func(r rune) rune {
		switch {
		case r == '<':
			depth++
		case r == '>' && depth > 0:
			depth--
		case depth == 0 && !strings.ContainsRune(`"'&`, r):
			return r
		}
		return -1
	}, written)
	for _, part := range strings.FieldsFunc(bare, func(r rune) bool { return r == '.' || r == ':' }) {
		if slices.Contains([]string{"module", "exports", "this", "self"}, name) {
			name = ""
		}
		if part != "prototype" {
			owner, name = name, part
		}
	}
	return owner, cmp.Or(name, written)
}
