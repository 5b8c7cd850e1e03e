package survey

import (
	"regexp"
	"slices"
	"strings"

	"github.com/mcps/mcps/codemogger/internal/chunk"
)

// A binding is what one mention of a variable says of its type.
type binding struct {
	how manner
	typeRef
}

type manner int

const (
	noBinding  manner = iota
	assigned          // it is given a value
	introduced        // it starts here, so what came before is another variable
	declared          // it starts here, with its type
)

const (
	// holders are the wrappers through which a member is reached as if they were not there.
	holders   = `(?:(?:\w+(?:\.|::))?(?:Optional\[|Box<|Arc<|Rc<))*`
	qualified = `(?:(\w+)(?:\.|::|\\))*(\w+)`
)

var (
	typeAfterColon = regexp.MustCompile(`^[?!]?: *["']?(?:[&*?] *|'\w+ |(?:mut|dyn|impl|const|inout|any|some) )*` + holders + qualified +
		`( *\| *\w+|\[\])?`)
	typeAfterSpace = regexp.MustCompile(`^(?:, \w+)* +\*?` + qualified + `(?:\[.*?\])? *(?:[,)=;}\n]|$)`)
	typeBefore     = regexp.MustCompile(qualified + `(?:<[^;(){}=]*>)?(?:\?? +[*&]*|[*&]+ *)\$?$`)
	endsDeclarator = regexp.MustCompile(`^\s*(?:[;,){:(]|=[^=]|in )`)
	assignment     = regexp.MustCompile(`^(?:, *\w+)* *(:?=) *(?:(?:new|await|try) +|&)*([^=>].*|$)`)
	callStart      = regexp.MustCompile(`^[\w.:]+?(?:<[^(){}]*>)?(?:[({]|\.new$)`)
)

// bindingAt reads the mention of a name at a place.
func (s *scanned) bindingAt(place int, name string) binding {
	end := place + len(name)
	before := s.code[max(s.starts[s.lineAt(place)-1], place-reach):place]
	after, _, _ := strings.Cut(s.code[end:min(len(s.code), end+reach)], "\n")
	outer, isField := s.cutAccess(before)
	if isField && !isSelf(lastName(outer)) {
		return binding{}
	}
	if found, ok := s.declaredType(before, after, s.text[end:end+len(after)]); ok {
		return binding{declared, found}
	}
	keyword := lastName(strings.TrimRight(before, " "))
	isNew := slices.Contains(strings.Fields("let var val const mut auto final local for as"), keyword)
	inList := strings.HasSuffix(strings.TrimRight(before, " *"), ",") || strings.HasSuffix(strings.TrimRight(before, " *"), "(")
	groups := assignment.FindStringSubmatchIndex(after)
	switch {
	case s.isParameter(place), groups == nil && (isNew || startsLambda(before, after)):
		return binding{how: introduced}
	case groups == nil, inList && !isNew && s.in("python"): // the latter is a keyword argument
		return binding{}
	}
	b := binding{how: assigned}
	if isNew || after[groups[2]] == ':' {
		b.how = introduced
	}
	if !inList {
		b.typeRef = s.valueType(end + groups[4])
	}
	return b
}

// declaredType finds the type beside a name. written is after, with its strings, since Python may quote a type.
func (s *scanned) declaredType(before, after, written string) (typeRef, bool) {
	switch {
	case s.in("go"):
		if groups := typeAfterSpace.FindStringSubmatch(after); groups != nil {
			return typeRef{qualifier: groups[1], name: groups[2]}, true
		}
	case s.in("java csharp c cpp dart php"):
		groups := typeBefore.FindStringSubmatch(before)
		if groups != nil && endsDeclarator.MatchString(after) && (isCapital(groups[2]) || strings.HasSuffix(groups[2], "_t")) {
			return typeRef{qualifier: groups[1], name: groups[2]}, true
		}
	case s.in("python typescript tsx kotlin swift scala rust zig"):
		groups := typeAfterColon.FindStringSubmatch(written)
		if groups == nil || !isCapital(groups[2]) {
			break
		}
		if union := lastName(groups[3]); groups[3] != "" && union != "None" && union != "null" && union != "undefined" {
			return typeRef{}, true
		}
		return typeRef{qualifier: groups[1], name: groups[2]}, true
	}
	return typeRef{}, false
}

var resultType = regexp.MustCompile(`^ *(?:->|:)? *\(?[*&]?(?:\w+\.)?(\w+)(?:[ ?]*[{:=,;\n]| \| None)`)

// returns reports whether a function is declared to return a type.
func (s *scanned) returns(f *chunk.Chunk, typeName string) bool {
	start := s.starts[f.Line-1]
	before, rest, _ := strings.Cut(s.code[start:min(len(s.code), start+callReach)], f.Name+"(")
	if s.in("java csharp c cpp dart") {
		return lastName(strings.TrimRight(before, " *&?")) == typeName
	}
	rest = "(" + rest
	groups := resultType.FindStringSubmatch(rest[closing(rest):])
	return groups != nil && (groups[1] == typeName || groups[1] == "Self" && f.Owner == typeName)
}

// isParameter reports whether a place is in the first brackets of a function's head.
func (s *scanned) isParameter(place int) bool {
	f := s.functions[s.lineAt(place)]
	if f == nil {
		return false
	}
	head := s.code[s.starts[f.Line-1]:place]
	return len(head) < callReach && strings.Contains(head, "(") && !strings.Contains(head, ")") && !strings.Contains(head, "{")
}

var lambdaArrow = regexp.MustCompile(`^(?:, *\w+)*(?:\)? *=>| +->| in\b|\|[^|])`)

func startsLambda(before, after string) bool {
	return lambdaArrow.MatchString(after) || strings.Contains(before, "lambda ") && !strings.Contains(before, ":")
}

// valueType returns the type of the value at a place, if that is nothing but a call of a constructor, or a literal with its type.
func (s *scanned) valueType(place int) typeRef {
	rest := s.code[place:min(len(s.code), place+callReach)]
	line, _, _ := strings.Cut(rest, "\n")
	start := callStart.FindString(strings.TrimRight(line, " "))
	if start == "" {
		return typeRef{}
	}
	if strings.HasSuffix(start, ".new") {
		return s.constructed(start)
	}
	arguments := rest[len(start)-1:]
	following := strings.TrimLeft(arguments[closing(arguments):], " \t\n")
	if strings.IndexAny(following, ".?[") == 0 {
		return typeRef{}
	}
	callee, _, _ := strings.Cut(start[:len(start)-1], "<")
	if strings.HasSuffix(start, "{") && s.in("go") {
		before, _ := s.cutAccess(strings.TrimSuffix(callee, lastName(callee)))
		return typeRef{qualifier: lastName(before), name: lastName(callee)}
	}
	return s.returned(callee)
}

// closing returns the place after the bracket that closes the one with which some code starts.
func closing(code string) int {
	depth := 0
	for at := range len(code) {
		switch code[at] {
		case '(', '{':
			depth++
		case ')', '}':
			depth--
		}
		if depth == 0 {
			return at + 1
		}
	}
	return len(code)
}

var (
	embeddedType = regexp.MustCompile(`(?m)^\s*\*?(?:\w+\.)?(\w+)\s*$`)
	bracketed    = regexp.MustCompile(`<[^<>]*>|\[[^\[\]]*\]`)
	parameters   = regexp.MustCompile(`\([^()]*\)`)
)

// basesOf returns the types that one extends, implements or embeds.
func (s *scanned) basesOf(c *chunk.Chunk) (bases []string) {
	end := len(s.code)
	if c.End < len(s.starts) {
		end = s.starts[c.End]
	}
	code := s.code[s.starts[c.Line-1]:end]
	code = code[:min(len(code), callReach)]
	if s.in("go") {
		for _, groups := range embeddedType.FindAllStringSubmatch(code, -1) {
			bases = append(bases, groups[1])
		}
		return bases
	}
	head, _, _ := strings.Cut(code, "{")
	switch {
	case s.in("python"):
		head, _, _ = strings.Cut(head, ":")
	case s.in("ruby elixir"):
		head, _, _ = strings.Cut(head, "\n")
	default:
		head = parameters.ReplaceAllString(parameters.ReplaceAllString(head, " "), " ")
	}
	head = bracketed.ReplaceAllString(bracketed.ReplaceAllString(head, " "), " ")
	for _, word := range strings.FieldsFunc(head, func(r rune) bool { return !isNamePart(r) }) {
		if isCapital(word) && word != c.Name {
			bases = append(bases, word)
		}
	}
	return bases
}
