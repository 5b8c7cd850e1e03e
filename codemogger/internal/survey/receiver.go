package survey

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mcps/mcps/codemogger/internal/chunk"
)

const (
	// reach is how many bytes beside a name are read for its declaration, and callReach how long a call may be.
	reach     = 200
	callReach = 4000
	// maxMentions is how many mentions of a variable are looked at for its declaration.
	maxMentions = 200
)

// A receiver is what the syntax shows of the thing whose member is used.
type receiver struct {
	written string // the last name before the dot
	bare    bool   // there is no dot
	typeRef        // empty if nothing is shown
}

// A typeRef is a type or a module as it is written, such as http.Server.
type typeRef struct {
	qualifier, name string
	// maker is the function that returned the value, and may be set where name is not.
	maker string
}

// A scanned is one file, ready for questions about its names.
type scanned struct {
	language string
	text     string
	code     string // the text with spaces for its comments and strings
	mentions map[string][]int
	aliases  map[string]string // what each imported name is called at its source
	imports  [][]string        // the words of each statement that imports
	imported map[string]bool   // all of those words
	// functions and types have the outermost function and the innermost type of each line.
	functions, types []*chunk.Chunk
	starts           []int // of each line
}

var importStatement = regexp.MustCompile(`(?m)^[ \t]*(?:from|import|use|pub use|using static)\b[^\n({]*(?:[({][^)}]*[)}].*)?`)

func scan(language *chunk.Language, text string, chunks []chunk.Chunk) *scanned {
	s := &scanned{language: language.Name, text: text, code: language.Blank(text), mentions: map[string][]int{}, aliases: aliasesIn(text)}
	for place, name := range language.Names(text) {
		s.mentions[name] = append(s.mentions[name], place)
	}
	s.imported = map[string]bool{}
	for _, statement := range importStatement.FindAllString(text, -1) {
		words := strings.FieldsFunc(statement, func(r rune) bool { return !isNamePart(r) && r != '*' })
		s.imports = append(s.imports, words)
		for _, word := range words {
			s.imported[word] = true
		}
	}
	place := 0
	for line := range strings.Lines(text) {
		s.starts = append(s.starts, place)
		place += len(line)
	}
	s.functions = make([]*chunk.Chunk, len(s.starts)+1)
	s.types = make([]*chunk.Chunk, len(s.starts)+1)
	for i := range chunks {
		c := &chunks[i]
		for line := c.Line; line <= c.End; line++ {
			if c.IsType() {
				s.types[line] = c
				s.functions[line] = nil
			} else if c.IsFunction() && s.functions[line] == nil {
				s.functions[line] = c
			}
		}
	}
	return s
}

func (s *scanned) lineAt(place int) int {
	line, _ := slices.BinarySearch(s.starts, place+1)
	return line
}

func (s *scanned) in(languages string) bool {
	return slices.Contains(strings.Fields(languages), s.language)
}

// enclosingType returns the name of the type whose code a place is in, if any.
func (s *scanned) enclosingType(place int) string {
	line := s.lineAt(place)
	if f := s.functions[line]; f != nil && f.Owner != "" {
		return f.Owner
	}
	if t := s.types[line]; t != nil {
		return t.Name
	}
	return ""
}

// receiverAt reads what stands before the name at a place.
func (s *scanned) receiverAt(place int) receiver {
	code := s.code
	if code[place] == ' ' { // it is interpolated in a string
		code = s.text
	}
	before, isMember := s.cutAccess(code[:place])
	if !isMember {
		r := receiver{bare: true}
		if s.in("java csharp cpp kotlin swift scala dart ruby elixir zig") || s.functions[s.lineAt(place)] == nil {
			r.name = s.enclosingType(place)
		}
		return r
	}
	if strings.HasSuffix(before, ")") {
		return s.resultOf(before[:opening(before)], place)
	}
	r := receiver{written: lastName(before)}
	before = before[:len(before)-len(r.written)]
	outer, isField := s.cutAccess(strings.TrimSuffix(before, "$"))
	switch {
	case r.written == "":
	case isSelf(r.written):
		r.name = s.enclosingType(place)
	case isField && isSelf(lastName(outer)), strings.HasSuffix(before, "@"):
		r.typeRef = s.fieldType(r.written, place)
	case isField && isCapital(r.written):
		r.typeRef = typeRef{qualifier: lastName(outer), name: r.written}
	case isField:
		// A field of a variable is looked up in that variable's type, if this file has it.
		r.typeRef = s.memberType(s.variableType(lastName(outer), len(outer)-len(lastName(outer))).name, r.written)
	default:
		r.typeRef = s.variableType(r.written, len(before))
	}
	r.name = cmp.Or(s.aliases[r.name], r.name)
	return r
}

// cutAccess takes the dot, or what a language has for one, off the end of some code.
func (s *scanned) cutAccess(code string) (before string, found bool) {
	code = strings.TrimRight(code, " \t\n")
	marks := []string{"?.", "!!.", "!.", "&.", ".", "::"}
	switch {
	case strings.HasSuffix(code, ".."):
		return code, false
	case s.in("c cpp php"):
		marks = append(marks, "?->", "->")
	case s.in("lua"):
		marks = append(marks, ":")
	}
	for _, mark := range marks {
		if rest, ok := strings.CutSuffix(code, mark); ok {
			return strings.TrimRight(rest, " \t\n"), true
		}
	}
	return code, false
}

// resultOf reads a call, given without its arguments.
func (s *scanned) resultOf(callee string, place int) receiver {
	r := receiver{written: lastName(callee)}
	if r.written != "super" {
		r.typeRef = s.returned(callee)
	} else if t := s.types[s.lineAt(place)]; t != nil {
		if bases := s.basesOf(t); len(bases) == 1 {
			r.name = bases[0]
		}
	}
	r.name = cmp.Or(s.aliases[r.name], r.name)
	return r
}

// returned says what is known of a call's result. A method is no maker, since it is not known whose it is.
func (s *scanned) returned(callee string) typeRef {
	made := s.constructed(callee)
	before, isMember := s.cutAccess(strings.TrimSuffix(callee, lastName(callee)))
	if !isMember || s.imported[lastName(before)] || isCapital(lastName(before)) {
		made.maker = lastName(callee)
	}
	return made
}

// constructed returns the type that a call makes, if it is of a constructor: T, T::new, T.new or Go's NewT.
func (s *scanned) constructed(callee string) typeRef {
	name := lastName(callee)
	before, isMember := s.cutAccess(callee[:len(callee)-len(name)])
	if name == "new" && isMember {
		name = lastName(before)
		before, isMember = s.cutAccess(before[:len(before)-len(name)])
	} else if s.in("go") {
		made, isMaker := strings.CutPrefix(name, "New")
		if !isMaker {
			return typeRef{}
		}
		name = made
	}
	if !isCapital(name) {
		return typeRef{}
	}
	if isMember {
		return typeRef{qualifier: lastName(before), name: name}
	}
	return typeRef{name: name}
}

// variableType looks for a variable's declaration in the function that it is used in, then among the fields, then
// at the top of the file. A name that has none is taken for a type or a module, if it looks like one or is imported.
func (s *scanned) variableType(name string, place int) typeRef {
	if f := s.functions[s.lineAt(place)]; f != nil {
		if found, bound := s.declaration(name, s.starts[f.Line-1], place, func(int) bool { return true }); bound {
			return found
		}
	}
	if s.in("java csharp cpp kotlin swift scala dart") {
		if found := s.fieldType(name, place); found.name != "" {
			return found
		}
	}
	if _, imported := s.aliases[name]; imported {
		return typeRef{name: name}
	}
	atTop := func(at int) bool { return s.functions[s.lineAt(at)] == nil && s.types[s.lineAt(at)] == nil }
	found, bound := s.declaration(name, 0, len(s.text), atTop)
	if !bound && (isCapital(name) || s.imported[name]) {
		return typeRef{name: name}
	}
	return found
}

// fieldType returns the type of a field of the type around a place.
func (s *scanned) fieldType(name string, place int) typeRef {
	return s.memberType(s.enclosingType(place), name)
}

func (s *scanned) memberType(owner, name string) typeRef {
	if owner == "" {
		return typeRef{}
	}
	found, _ := s.declaration(name, 0, len(s.text), func(at int) bool {
		outer, isField := s.cutAccess(s.code[:at])
		isOwn := isField && isSelf(lastName(outer)) || strings.HasSuffix(s.code[:at], "@")
		return s.enclosingType(at) == owner && (isOwn || s.functions[s.lineAt(at)] == nil)
	})
	return found
}

// declaration goes back through the mentions of a name between two places. A declared type settles the matter.
// Assignments do only if all of them make the same type.
func (s *scanned) declaration(name string, from, to int, counts func(place int) bool) (found typeRef, bound bool) {
	all := s.mentions[name]
	end, _ := slices.BinarySearch(all, to)
	for _, at := range slices.Backward(all[max(0, end-maxMentions):end]) {
		if at < from {
			break
		}
		if !counts(at) {
			continue
		}
		b := s.bindingAt(at, name)
		switch {
		case b.how == noBinding:
			continue
		case b.how == declared:
			return b.typeRef, true
		case bound && b.typeRef != found:
			found = typeRef{}
		default:
			found = b.typeRef
		}
		bound = true
		if b.how == introduced {
			break
		}
	}
	return found, bound
}

func isSelf(name string) bool {
	return name == "self" || name == "this" || name == "cls" || name == "Self" || name == "static"
}

func isCapital(name string) bool {
	first, _ := utf8.DecodeRuneInString(name)
	return unicode.IsUpper(first)
}

func isNamePart(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func lastName(code string) string { return code[len(strings.TrimRightFunc(code, isNamePart)):] }

// opening returns the place of the bracket that the last one of some code closes, or 0.
func opening(code string) int {
	depth := 0
	for at := len(code) - 1; at >= max(0, len(code)-callReach); at-- {
		switch code[at] {
		case ')':
			depth++
		case '(':
			depth--
		}
		if depth == 0 {
			return at
		}
	}
	return 0
}

// These find what an import calls a thing. The group named source may be a path.
var aliasPatterns = []*regexp.Regexp{
	regexp.MustCompile(`(?m)^\s*(?:import|from|use|pub use|alias)\b.*?(?P<source>\w+),? as:? (?P<alias>\w+)`),
	regexp.MustCompile(`(?m)^\s+(?P<source>\p{Lu}\w*) as (?P<alias>\w+),$`),
	regexp.MustCompile(`(?m)^\s*(?:using|typealias) (?P<alias>\w+) = (?P<source>[\w.:]+)`),
	regexp.MustCompile(`(?P<alias>\w+)\s*=\s*(?:require|@import)[\s(]*["'](?P<source>[^"'\n]+)["']\)?\s*(?:[;\n]|--|//)`),
	regexp.MustCompile(`(?m)^import (?:\* as )?(?P<alias>\w+) from ["'](?P<source>[^"'\n]+)`),
	regexp.MustCompile(`(?m)^(?:import |\t)(?P<alias>\w+) "(?P<source>[\w./-]+)"$`),
}

func aliasesIn(text string) map[string]string {
	aliases := map[string]string{}
	for line := range strings.Lines(text) {
		if len(line) > reach || !strings.ContainsAny(line, `"'`) && !strings.Contains(line, " as") && !strings.Contains(line, " = ") {
			continue
		}
		for _, pattern := range aliasPatterns {
			if groups := pattern.FindStringSubmatch(line); groups != nil {
				aliases[groups[pattern.SubexpIndex("alias")]] = moduleName(groups[pattern.SubexpIndex("source")])
			}
		}
	}
	return aliases
}

// moduleName returns utils for ./lib/utils.js and for pl.utils.
func moduleName(source string) string {
	for _, ending := range []string{".js", ".mjs", ".ts", ".zig"} {
		source = strings.TrimSuffix(source, ending)
	}
	return source[strings.LastIndexAny(source, "./:")+1:]
}
