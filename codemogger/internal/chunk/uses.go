package chunk

import (
	"go/scanner"
	"go/token"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Uses returns the places, in bytes, at which a name stands in code: not in a comment, a string or a longer name.
func (l *Language) Uses(text, name string) []int {
	if l.Name == "go" {
		return usesInGo(text, name)
	}
	if places, parsed := usesInTree(l, text, name); parsed {
		return places
	}
	return l.usesInText(text, name)
}

// usesInGo needs only the tokens, which even a file with errors has.
func usesInGo(text, name string) (places []int) {
	file := token.NewFileSet().AddFile("", -1, len(text))
	var tokens scanner.Scanner
	tokens.Init(file, []byte(text), nil, 0)
	for {
		place, kind, written := tokens.Scan()
		if kind == token.EOF {
			return places
		}
		if kind == token.IDENT && written == name {
			places = append(places, file.Offset(place))
		}
	}
}

func (l *Language) usesInText(text, name string) (places []int) {
	for place, found := range l.Names(text) {
		if found == name {
			places = append(places, place)
		}
	}
	return places
}

// Names yields each name in the code with its place, going by the language's comments and quotes alone.
func (l *Language) Names(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for at := 0; at < len(text); {
			length, isString := l.hidden(text, at)
			if isString && !l.namesInString(text, at, at+length, yield) {
				return
			}
			if length == 0 {
				length = l.nameLength(text[at:])
				if length > 0 && !yield(at, text[at:at+length]) {
					return
				}
			}
			at += max(length, 1)
		}
	}
}

// namesInString yields the names in the code that a string interpolates.
func (l *Language) namesInString(text string, start, end int, yield func(int, string) bool) bool {
	open, closing := l.interpolation(text[:start], text[start])
	inCode := false
	for at := start; at < end && open != ""; {
		rest := text[at:end]
		length := 1
		switch {
		case !inCode && strings.HasPrefix(rest, open):
			inCode = true
			length = len(open)
		case rest[0] == closing:
			inCode = false
		case inCode && l.nameLength(rest) > 0:
			length = l.nameLength(rest)
			if !yield(at, rest[:length]) {
				return false
			}
		}
		at += length
	}
	return true
}

// interpolation returns what encloses code in a string that starts with a quote after some text, if anything does.
func (l *Language) interpolation(before string, quote byte) (open string, closing byte) {
	switch l.Name {
	case "python":
		if strings.HasSuffix(before, "f") {
			return "{", '}'
		}
	case "csharp":
		if strings.HasSuffix(strings.TrimSuffix(before, "@"), "$") {
			return "{", '}'
		}
	case "javascript", "typescript", "tsx", "vue", "svelte":
		if quote == '`' {
			return "${", '}'
		}
	case "shell":
		if quote == '"' {
			return "$(", ')'
		}
	case "kotlin", "scala", "dart":
		return "${", '}'
	case "ruby", "elixir":
		return "#{", '}'
	case "swift":
		return `\(`, ')'
	}
	return "", 0
}

// nameLength returns that of the name or number with which a text starts, or 0.
func (l *Language) nameLength(text string) (length int) {
	for length < len(text) {
		r, size := utf8.DecodeRuneInString(text[length:])
		if r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) {
			break
		}
		length += size
	}
	rest := text[length:]
	asksOrWarns := strings.HasPrefix(rest, "?") || strings.HasPrefix(rest, "!") && !strings.HasPrefix(rest, "!=")
	if length > 0 && asksOrWarns && (l.Name == "ruby" || l.Name == "elixir") {
		length++
	}
	return length
}
