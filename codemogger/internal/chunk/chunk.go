// Package chunk cuts a source file into its definitions, and the code between them.
package chunk

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/mcps/mcps/internal/text/clip"
)

const (
	// Loose is the kind of a chunk that is outside every definition.
	Loose = "code"
	// looseLines is the most lines in such a chunk.
	looseLines = 50
	// longFunction is the number of lines from which the functions inside one are chunks too.
	longFunction = 80
	// maxNesting is how many definitions can lie inside one another.
	maxNesting = 32
	// maxDepth is the deepest node of a syntax tree, or bracket, at which one is looked for.
	maxDepth = 4 * maxNesting
	// maxLabel is the most characters of a name or a signature.
	maxLabel = 200
)

// A Chunk is a definition, with its doc comment. Lines count from 1.
type Chunk struct {
	Kind  string
	Name  string
	Owner string   // the type that it is a member of
	Also  []string // further names that it defines, as a group of constants does
	// Members are the smaller things that are defined in it.
	Members []Member
	// Line is where the definition itself begins, after any comment and annotations.
	Start, Line, End int
	Depth            int // the number of definitions around it
	Signature        string
	// Doc and Code are its lines, without those of the chunks inside it.
	Doc, Code []string
}

// Title is the name, after that of the owner.
func (c Chunk) Title() string {
	if c.Owner == "" {
		return c.Name
	}
	return c.Owner + "." + c.Name
}

// Heading is the first line, which names the chunk, without the bracket that opens its body.
// The title stands before it only if that says more: the name, or with owner set, the owner.
func (c Chunk) Heading(owner bool) string {
	line := strings.TrimSuffix(c.Signature, " {")
	switch {
	case !strings.Contains(line, c.Name):
		return c.Title() + ": " + line
	case owner && !strings.Contains(line, c.Owner):
		return c.Owner + ": " + line
	}
	return line
}

// IsFunction reports whether it is a function, a method or a test.
func (c Chunk) IsFunction() bool { return isFunction(c.Kind) }

// IsType reports whether it is a class or the like, whose functions are methods.
func (c Chunk) IsType() bool { return hasMembers(c.Kind) }

// Lines cuts a text into the lines that chunks count.
func Lines(text string) []string { return strings.Split(strings.TrimSuffix(text, "\n"), "\n") }

// A Reading says how a text was read. Only after Parsed is it known that no definition is missing.
type Reading uint8

// The readings.
const (
	Parsed Reading = iota
	NotParsed
	NoParser
)

// Split returns the chunks of a text, in order. Every line with a word in it is in one.
func (l *Language) Split(text string) []Chunk {
	chunks, _ := l.Read(text)
	return chunks
}

// Read is Split, and also says how the text was read.
func (l *Language) Read(text string) ([]Chunk, Reading) {
	lines := Lines(text)
	found, reading := l.definitions(text, lines)
	var chunks, members []Chunk
	for _, c := range found {
		if isMember(c) {
			members = append(members, c)
		} else {
			chunks = append(chunks, c)
		}
	}
	for i := range chunks {
		c := &chunks[i]
		c.End = min(max(c.End, c.Line), len(lines))
		c.Line = min(c.Line, c.End)
		for c.End > c.Line && strings.TrimSpace(lines[c.End-1]) == "" {
			c.End--
		}
		c.Start = min(cmp.Or(c.Start, c.Line), c.Line)
	}
	slices.SortStableFunc(chunks, byPlace)
	owners := l.nest(chunks, lines)
	for i := range chunks {
		l.fill(&chunks[i], lines, func(line int) bool { return owners[line] == &chunks[i] })
	}
	chunks = append(chunks, loose(lines, owners)...)
	for i := range chunks {
		c := &chunks[i]
		c.Name = label(c.Name)
		c.Owner = label(c.Owner)
		c.Signature = label(lines[c.Line-1])
	}
	slices.SortStableFunc(chunks, byPlace)
	attach(chunks, append(members, l.undeclaredFields(chunks, lines)...), len(lines))
	return chunks, reading
}

func byPlace(a, b Chunk) int { return cmp.Or(a.Start-b.Start, b.End-a.End) }

// label copies, so that what is kept of a chunk does not keep its whole file.
func label(text string) string {
	return strings.Clone(strings.Join(strings.Fields(clip.Abbreviate(strings.TrimSpace(text), maxLabel)), " "))
}

func (l *Language) definitions(text string, lines []string) ([]Chunk, Reading) {
	if l.parse == nil {
		return l.outline(text, lines), NoParser
	}
	found, reading := l.parse(l, text, lines)
	// Kotlin's grammar takes some annotated classes for expressions, and reports no error.
	if reading == Parsed && l.Name != "kotlin" {
		return found, Parsed
	}
	// The outliner supplies what the parser could not make out, as where macros hide the syntax.
	taken := make([]bool, len(lines)+2)
	for _, c := range found {
		if isMember(c) {
			continue
		}
		last := c.Line
		if isFunction(c.Kind) {
			last = c.End
		}
		for line := cmp.Or(c.Start, c.Line); line <= min(last, len(lines)); line++ {
			taken[line] = true
		}
	}
	return append(found, slices.DeleteFunc(l.outline(text, lines), func(c Chunk) bool { return taken[c.Line] })...), reading
}

func isFunction(kind string) bool { return kind == "function" || kind == "method" || kind == "test" }

func hasMembers(kind string) bool {
	return slices.Contains([]string{"class", "struct", "enum", "interface", "trait", "impl", "object", "record", "module"}, kind)
}

// holds tells a member from a neighbour, where both are on one line.
func (c Chunk) holds(next *Chunk) bool {
	return next.End <= c.End && (c.Line < c.End || hasMembers(c.Kind) || c.Kind == "namespace")
}

// nest gives each chunk its comment, depth and owner, and returns the innermost chunk of each line.
func (l *Language) nest(chunks []Chunk, lines []string) []*Chunk {
	owners := make([]*Chunk, len(lines)+1)
	var around []*Chunk
	for i := range chunks {
		c := &chunks[i]
		floor := 0 // the last line that cannot be part of its comment
		for len(around) > maxNesting || len(around) > 0 && !around[len(around)-1].holds(c) {
			floor = max(floor, around[len(around)-1].End)
			around = around[:len(around)-1]
		}
		c.Depth = len(around)
		if c.Depth > 0 {
			outer := around[c.Depth-1]
			floor = max(floor, outer.Line)
			if c.Owner == "" && hasMembers(outer.Kind) {
				c.Owner = outer.Name
			}
		}
		if c.Kind == "function" && c.Owner != "" && (c.Depth == 0 || around[c.Depth-1].Kind != "module") {
			c.Kind = "method"
		}
		c.Start = l.commentStart(lines, c.Start, floor)
		for line := c.Start; line <= c.End; line++ {
			owners[line] = c
		}
		around = append(around, c)
	}
	return owners
}

// loose makes chunks of the lines that no definition has.
func loose(lines []string, owners []*Chunk) (chunks []Chunk) {
	hasWord := func(line int) bool {
		return strings.ContainsFunc(lines[line-1], func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
	}
	for start := 1; start <= len(lines); start++ {
		if owners[start] != nil || !hasWord(start) {
			continue
		}
		end := start
		for line := start; line <= len(lines) && line < start+looseLines && owners[line] == nil; line++ {
			if strings.TrimSpace(lines[line-1]) != "" {
				end = line
			}
		}
		chunks = append(chunks, Chunk{Kind: Loose, Start: start, Line: start, End: end, Code: lines[start-1 : end]})
		start = end
	}
	return chunks
}
