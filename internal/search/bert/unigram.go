package bert

import (
	"encoding/json"
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const (
	// longestPiece is SentencePiece's limit of 16 characters, in bytes.
	longestPiece = 16 * utf8.UTFMax
	// unknownScore is below that of any piece.
	unknownScore = -100
)

// A unigram is a SentencePiece vocabulary, as multilingual models have. A piece that starts a word has ▁ before it.
type unigram map[string]piece

type piece struct {
	token int32
	score float32 // the logarithm of its probability
}

func parseUnigram(vocabulary []byte, size int) (unigram, bool) {
	var pairs [][2]any
	if json.Unmarshal(vocabulary, &pairs) != nil || len(pairs) == 0 || len(pairs) > size {
		return nil, false
	}
	u := make(unigram, len(pairs))
	for token, pair := range pairs {
		text, _ := pair[0].(string)
		score, _ := pair[1].(float64)
		u[text] = piece{int32(token), float32(score)}
	}
	return u, true
}

func (unigram) words(text string) iter.Seq[string] {
	return strings.FieldsFuncSeq(norm.NFKC.String(text), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.In(r, unicode.Cc, unicode.Cf) || r == utf8.RuneError
	})
}

// appendTokens finds the most probable way to spell a word.
func (u unigram) appendTokens(tokens []int32, word string) []int32 {
	word = "▁" + word
	unknown := u["<unk>"].token
	// best[i] is the last piece of the best spelling of word[:i], with the score of that whole spelling.
	best := make([]struct {
		piece
		length int
	}, len(word)+1)
	for start, r := range word {
		for end := start + 1; end <= min(len(word), start+longestPiece); end++ {
			p, known := u[word[start:end]]
			if !known && end != start+utf8.RuneLen(r) {
				continue
			}
			if !known {
				p = piece{unknown, unknownScore}
			}
			p.score += best[start].score
			if best[end].length == 0 || p.score > best[end].score {
				best[end].piece = p
				best[end].length = end - start
			}
		}
	}
	var backwards []int32
	for end := len(word); end > 0; end -= best[end].length {
		backwards = append(backwards, best[end].token)
	}
	backwards = slices.CompactFunc(backwards, func(a, b int32) bool { return a == unknown && b == unknown })
	slices.Reverse(backwards)
	return append(tokens, backwards...)
}
