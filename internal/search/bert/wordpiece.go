package bert

import (
	"encoding/json"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// longestWord is the most characters of a word that BERT cuts into pieces.
const longestWord = 100

// A wordPiece is the vocabulary of uncased BERT. A piece that does not start a word has ## before it.
type wordPiece map[string]int32

func parseWordPiece(vocabulary []byte, size int) (w wordPiece, ok bool) {
	if json.Unmarshal(vocabulary, &w) != nil {
		return nil, false
	}
	for _, token := range w {
		if token < 0 || int(token) >= size {
			return nil, false
		}
	}
	return w, len(w) > 0
}

func (wordPiece) words(text string) iter.Seq[string] {
	var spaced strings.Builder
	for _, r := range norm.NFD.String(text) {
		switch {
		case r == '\t' || r == '\n' || r == '\r':
			spaced.WriteByte(' ')
		case r == utf8.RuneError || unicode.In(r, unicode.Mn, unicode.C):
		case standsAlone(r):
			spaced.WriteString(" " + string(r) + " ")
		default:
			spaced.WriteRune(unicode.ToLower(r))
		}
	}
	return strings.FieldsSeq(spaced.String())
}

func standsAlone(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsPunct(r) || unicode.IsSymbol(r)
	}
	return unicode.IsPunct(r) || unicode.Is(unicode.Unified_Ideograph, r)
}

// appendTokens takes the longest piece each time. A word that cannot be spelt so is unknown as a whole.
func (w wordPiece) appendTokens(tokens []int32, word string) []int32 {
	if utf8.RuneCountInString(word) > longestWord {
		return append(tokens, w["[UNK]"])
	}
	before := len(tokens)
	for prefix := ""; word != ""; prefix = "##" {
		token, length := w.longest(prefix, word)
		if length == 0 {
			return append(tokens[:before], w["[UNK]"])
		}
		tokens = append(tokens, token)
		word = word[length:]
	}
	return tokens
}

func (w wordPiece) longest(prefix, word string) (token int32, length int) {
	marked := prefix + word
	for length := len(word); length > 0; length-- {
		if token, ok := w[marked[:len(prefix)+length]]; ok {
			return token, length
		}
	}
	return 0, 0
}
