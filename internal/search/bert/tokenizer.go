package bert

import (
	"encoding/json"
	"fmt"
	"iter"
	"slices"
)

// A vocabulary cuts text into a model's tokens.
type vocabulary interface {
	words(text string) iter.Seq[string]
	appendTokens(tokens []int32, word string) []int32
}

// maxBytesPerToken bounds how much of a text is read for a number of tokens. Prose takes about 5.
const maxBytesPerToken = 64

type tokenizer struct {
	vocabulary
	start, separator int32
}

// readTokenizer reads a tokenizer.json for a model that knows size tokens.
func readTokenizer(path string, size int) (*tokenizer, error) {
	var file struct {
		Model struct{ Vocab json.RawMessage }
	}
	if err := readJSON(path, &file); err != nil {
		return nil, err
	}
	if w, ok := parseWordPiece(file.Model.Vocab, size); ok {
		return &tokenizer{w, w["[CLS]"], w["[SEP]"]}, nil
	}
	if u, ok := parseUnigram(file.Model.Vocab, size); ok {
		return &tokenizer{u, u["<s>"].token, u["</s>"].token}, nil
	}
	return nil, fmt.Errorf("%s has no WordPiece or Unigram vocabulary that fits the model", path)
}

// first returns up to limit tokens from the start of a text.
func (t *tokenizer) first(text string, limit int) (tokens []int32) {
	for word := range t.words(text[:min(len(text), limit*maxBytesPerToken)]) {
		tokens = t.appendTokens(tokens, word)
		if len(tokens) >= limit {
			return tokens[:limit]
		}
	}
	return tokens
}

func (t *tokenizer) single(text string, limit int) []int32 {
	return slices.Concat([]int32{t.start}, t.first(text, limit-2), []int32{t.separator})
}

// pair gives the query up to half of the tokens, and says where the text starts.
func (t *tokenizer) pair(query, text string, limit int) (tokens []int32, second int) {
	tokens = t.single(query, limit/2)
	return slices.Concat(tokens, t.first(text, limit-len(tokens)-1), []int32{t.separator}), len(tokens)
}
