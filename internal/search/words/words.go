// Package words turns text into the terms that are indexed and searched for.
// Nothing in a text is syntax.
package words

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	textfold "github.com/mcps/mcps/internal/text/fold"
)

// maxTerm is the most bytes of a term that count.
const maxTerm = 128

// A Kind says how a word was found.
type Kind int

// The kinds of word.
const (
	Plain     Kind = iota
	Literal        // punctuation included, as in c++ or 10.0.0.1
	Character      // of a script that is written without spaces
	Pair           // two such neighbours
)

// A Word is a piece of a text.
type Word struct {
	Kind Kind
	Text string // as written
	Form string // without case or accents
}

// Split returns the words of a text. An identifier comes both whole and in parts.
func Split(text string) (all []Word) {
	add := func(kind Kind, text string) {
		if form := fold(text); form != "" {
			all = append(all, Word{kind, text, form})
		}
	}
	for chunk := range strings.FieldsSeq(norm.NFKC.String(text)) {
		for part, unspaced := range runs(strings.ReplaceAll(chunk, "’", "'"), isUnspaced) {
			if unspaced {
				splitUnspaced(part, add)
			} else {
				splitSpaced(part, add)
			}
		}
	}
	return all
}

// runs cuts a text wherever test changes its answer.
func runs(text string, test func(rune) bool) func(yield func(string, bool) bool) {
	return func(yield func(string, bool) bool) {
		for text != "" {
			first, _ := utf8.DecodeRuneInString(text)
			answer := test(first)
			end := strings.IndexFunc(text, func(r rune) bool { return test(r) != answer })
			if end < 0 {
				end = len(text)
			}
			if !yield(text[:end], answer) {
				return
			}
			text = text[end:]
		}
	}
}

// Hangul has spaces, but joins particles to its words.
func isUnspaced(r rune) bool {
	if r < 0xE00 { // below Thai, the first of these scripts
		return false
	}
	return r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul,
		unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}

func isWordy(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsNumber(r) ||
		r > unicode.MaxASCII && unicode.IsMark(r) && !unicode.Is(unicode.Variation_Selector, r)
}

func splitUnspaced(run string, add func(Kind, string)) {
	if utf8.RuneCountInString(run) == 1 {
		add(Literal, run) // a word by itself
		return
	}
	previous := 0
	for i, r := range run {
		end := i + utf8.RuneLen(r)
		add(Character, run[i:end])
		if i > 0 {
			add(Pair, run[previous:end])
		}
		previous = i
	}
}

func splitSpaced(chunk string, add func(Kind, string)) {
	chunk = strings.TrimRight(strings.TrimLeft(chunk, "\"'`*([{«“‘¿¡"), "\"'`*)]}»”.,;:!?。、")
	chunk = strings.TrimSuffix(chunk, "'s")
	if IsCommon(strings.ToLower(chunk)) {
		add(Plain, chunk) // don't is not don and t
		return
	}
	punctuated := false
	for part, wordy := range runs(chunk, isWordy) {
		if wordy {
			add(Plain, part)
			splitCamel(part, add)
			if isHebrew(part) {
				for _, base := range hebrewBases(fold(part)) {
					add(Plain, base)
				}
			}
			continue
		}
		punctuated = true
		for _, r := range part {
			if r > unicode.MaxASCII && unicode.IsSymbol(r) && string(r) != chunk {
				add(Literal, string(r))
			}
		}
	}
	if punctuated {
		add(Literal, chunk)
	}
}

// splitCamel finds parse, HTTP and Reply in parseHTTPReply.
func splitCamel(word string, add func(Kind, string)) {
	start := 0
	before := ' '
	for i, r := range word {
		if unicode.IsUpper(r) && i > 0 {
			rest := word[i+utf8.RuneLen(r):]
			if next, _ := utf8.DecodeRuneInString(rest); unicode.IsLower(before) || unicode.IsLower(next) && rest != "s" {
				add(Plain, word[start:i])
				start = i
			}
		}
		before = r
	}
	if start > 0 {
		add(Plain, word[start:])
	}
}

func fold(text string) string {
	if len(text) > maxTerm {
		text = strings.ToValidUTF8(text[:maxTerm], "")
	}
	if strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		text = norm.NFC.String(strings.Map(unaccent, norm.NFD.String(text)))
		return textfold.Letters(strings.ToLower(text))
	}
	return strings.ToLower(text)
}

// unaccent drops the marks that people leave out when they type. In other scripts, marks make different letters.
func unaccent(r rune) rune {
	switch {
	case r >= 0x300 && r <= 0x36F, r >= 0x591 && r <= 0x5C7, r >= 0x64B && r <= 0x65F, r == 'ـ':
		return -1
	case r >= '‐' && r <= '—':
		return '-'
	case r == 'ς':
		return 'σ'
	}
	return r
}
