package chunk

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

const (
	// maxHead is how much of a line the rules see.
	maxHead = 400
	// longField is the number of lines from which a field is a chunk of its own.
	longField = 3
)

// A rule recognises the first line of a definition. Its pattern has a group called name, and may have
// ones called kind and owner.
type rule struct {
	kind    string
	pattern *regexp.Regexp
	needs   need
}

// noDefinition is the kind of a rule that keeps a line from the rules after it.
const noDefinition = "none"

type need int

const (
	nothing      need = iota
	body              // a block, or else it is a call or a prototype
	memberOrBody      // to be in a type, or else a block
	memberAndBody
	topLevel
	inType
	inEnum
)

// outline finds definitions by the look of their first lines, and their ends by indentation and brackets.
func (l *Language) outline(text string, written []string) (found []Chunk) {
	o := outliner{syntax: l.syntax, rules: l.rules(), written: written}
	o.lines, o.balanced = l.mask(strings.ReplaceAll(text, "\u00a0", " "))
	var around []Chunk
	shortUntil := 0 // the end of the latest property or short function
	last := -1      // where the latest chunk is in found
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
		if c.Kind == field {
			found = append(found, o.fields(c)...)
			continue
		}
		if c.Line <= shortUntil {
			found = append(found, Chunk{Kind: local, Name: c.Name, Line: c.Line})
			continue
		}
		if l.listings != nil && len(around) < maxNesting {
			found = append(found, o.listedIn(c, l.listings())...)
		}
		c.Start = o.annotated(i)
		o.lastLine = c.Line
		// A further clause of the function above makes that one longer.
		if l.clauses && last >= 0 && found[last].Name == c.Name && found[last].Kind == c.Kind && isFunction(c.Kind) {
			found[last].End = c.End
		} else {
			last = len(found)
			found = append(found, c)
		}
		if isFunction(c.Kind) && c.End-c.Line < longFunction || c.Kind == "property" {
			shortUntil = c.End
		}
		if len(around) == maxNesting {
			i = c.End - 1
		} else {
			around = append(around, c)
		}
	}
	return found
}

// fields returns a field and those that follow it after commas, as in "case north, south".
func (o *outliner) fields(first Chunk) []Chunk {
	all := []Chunk{first}
	code := o.lines[first.Line-1].code
	_, rest, _ := strings.Cut(code, " "+first.Name)
	for _, item := range items(rest, 0)[1:] {
		all = append(all, Chunk{Kind: field, Name: firstWord(strings.TrimSpace(rest[item.start:])), Line: first.Line})
	}
	return all
}

// listedIn returns the members that a type has in lists.
func (o *outliner) listedIn(c Chunk, listings []listing) (found []Chunk) {
	for _, l := range listings {
		if !slices.Contains(l.kinds, c.Kind) {
			continue
		}
		var lines []string
		for _, line := range o.lines[c.Line-1 : c.End] {
			lines = append(lines, line.code)
		}
		code := strings.Join(lines, "\n")
		line, counted := c.Line, 0
		for _, name := range l.find(code) {
			line += strings.Count(code[counted:name.start], "\n")
			counted = name.start
			found = append(found, Chunk{Kind: field, Name: code[name.start:name.end], Line: line})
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
	statement := isStatement(firstWord(line.code)) && !strings.HasPrefix(line.code, "package object")
	if line.code == "" || o.continues(i) || o.balanced && line.depth > maxDepth || statement {
		return Chunk{}, false
	}
	for _, r := range o.rules {
		if !o.allows(r.needs, line, outer) {
			continue
		}
		groups := r.pattern.FindStringSubmatch(line.code[:min(len(line.code), maxHead)])
		if groups == nil {
			continue
		}
		if r.kind == noDefinition {
			break
		}
		c := Chunk{Kind: r.kind, Line: i + 1}
		if at := r.pattern.SubexpIndex("kind"); at > 0 {
			c.Kind = kindOfKeyword(groups[at])
		}
		member := hasMembers(outer.Kind)
		c.End = o.end(i, outer.End)
		if (r.needs == body || r.needs == memberAndBody || r.needs == memberOrBody && !member) && !o.hasBody(i, c.End) {
			continue
		}
		// The name of a typedef follows its block.
		name := cmp.Or(groups[r.pattern.SubexpIndex("name")], firstWord(strings.TrimLeft(o.lines[c.End-1].code, "} *")))
		if name == `""` { // as a test in Zig is named
			c.Name = firstString(o.written[i])
		} else {
			c.Owner, c.Name = splitName(strings.Trim(name, "`"))
		}
		if c.Kind == field && c.End-c.Line >= longField && !strings.HasPrefix(line.code, "@") {
			c.Kind = "property"
		}
		if at := r.pattern.SubexpIndex("owner"); at > 0 {
			c.Owner = groups[at]
		}
		return c, c.Name != ""
	}
	return Chunk{}, false
}

// allows reports whether a line stands where a rule needs it to.
func (o *outliner) allows(needs need, line maskedLine, outer Chunk) bool {
	switch needs {
	case nothing:
		return true
	case topLevel:
		return line.indent == 0 && outer.Kind == "namespace"
	case memberAndBody:
		return hasMembers(outer.Kind)
	case inType, inEnum:
		// What is deeper is in some block or call, not in the type itself.
		direct := hasMembers(outer.Kind) && (!o.balanced || line.depth <= o.lines[outer.Line-1].depth+1)
		return direct && (needs == inType || outer.Kind == "enum")
	}
	return !isFunction(outer.Kind) && outer.Kind != "property"
}

// firstString returns what stands between the first quotes of a line.
func firstString(line string) string {
	at := strings.IndexAny(line, `"'`)
	if at < 0 {
		return ""
	}
	text, _, _ := strings.Cut(line[at+1:], line[at:at+1])
	return text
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
			!slices.Contains([]string{"where", "rescue", "ensure", "catch", "after", "extends", "with"}, word) && !o.isLabel(j):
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
