package index

import (
	"cmp"
	"slices"
	"strings"

	"github.com/blevesearch/bleve/v2/index/scorch"

	"github.com/mcps/mcps/codemogger/internal/terms"
	"github.com/mcps/mcps/internal/search/bleveindex"
	"github.com/mcps/mcps/internal/search/rank"
)

// A ranker scores the chunks for one query, by BM25 over their weighted parts.
type ranker struct {
	*catalogue
	*scratch
	snapshot *scorch.IndexSnapshot
	request  Request
	query    terms.Query
}

// scratch grows with the index, so one search leaves it to the next.
type scratch struct {
	tallies     []tally     // by document, one segment after another
	fileTallies []fileTally // by file number
	// These hold the chunks that have any word so far, the word being scored, and the term being scored.
	matched, withWord, withTerm []*tally
	filesWithWord               []*fileTally
}

// A tally is the score of one chunk.
type tally struct {
	ref
	piece
	score     float32
	nameScore float32 // the part of it that is due to the name
	nameWords float32 // how many words of the name have matched
	symbol    float32 // how exactly it defines a name in the query

	word, wordInName float32 // the best that any term for the current word has done
	mentions         float32 // of the current term
	termInName       bool
}

// A fileTally is the score of a file taken as one text.
type fileTally struct {
	file           *file
	score          float32
	mentions, path float32 // of the current word
	prior          float32 // 0 until it is needed, and below 0 if the file is filtered out
	shown          int
}

func newRanker(c *catalogue, snapshot *scorch.IndexSnapshot, s *scratch, request Request) *ranker {
	c.track(snapshot)
	documents := 0
	for _, refs := range c.refs {
		documents += len(refs)
	}
	for _, t := range s.matched {
		*t = tally{}
	}
	s.tallies = slices.Grow(s.tallies[:0], documents)[:documents]
	s.fileTallies = slices.Grow(s.fileTallies[:0], c.numbered)[:c.numbered]
	clear(s.fileTallies)
	s.matched = s.matched[:0]
	return &ranker{catalogue: c, scratch: s, snapshot: snapshot, request: request, query: terms.Parse(request.Query)}
}

func (r *ranker) scoreQuery() error {
	for _, word := range r.query.Words {
		if err := r.scoreWord(word, 1); err != nil {
			return err
		}
	}
	for _, joined := range r.query.Joined {
		if err := r.scoreWord(terms.Word{Stem: joined}, joinedWeight); err != nil {
			return err
		}
	}
	for _, symbol := range r.query.Symbols {
		names := strings.Split(symbol, ".")
		last := names[len(names)-1]
		owned := strings.Join(names[max(0, len(names)-2):], ".")
		for _, term := range []string{
			symbolMark + terms.Symbol(last), spelledMark + last, symbolMark + terms.Symbol(owned), spelledMark + owned,
		} {
			if err := r.postings(nameField, term, func(t *tally, _ int) { t.symbol += 0.25 }); err != nil {
				return err
			}
		}
		if !r.query.OnlySymbol {
			continue
		}
		// A member comes after the chunks of that very name. It is before those that are spelled otherwise
		// or have another owner, unless the query is a plain word.
		credit := map[string]float32{owned: 0.75}
		credit[last] = 0.125
		if isMarked(last) {
			credit[last] = 0.625
		}
		for name, worth := range credit {
			if err := r.postings(nameField, memberMark+name, func(t *tally, _ int) { t.symbol += worth }); err != nil {
				return err
			}
		}
	}
	return nil
}

// scoreWord credits each chunk with its best variant. None counts as rarer than the first, the word itself.
func (r *ranker) scoreWord(word terms.Word, weight float32) error {
	variants, err := r.variants(word)
	if err != nil {
		return err
	}
	r.withWord = r.withWord[:0]
	r.filesWithWord = r.filesWithWord[:0]
	var wordRarity float32
	for i, v := range variants {
		if err := r.collect(v); err != nil {
			return err
		}
		termRarity := rarity(len(r.withTerm), r.chunks)
		if i == 0 {
			wordRarity = termRarity
		}
		worth := weight * v.weight * min(termRarity, wordRarity)
		for _, t := range r.withTerm {
			if t.word == 0 {
				r.withWord = append(r.withWord, t)
			}
			t.word = max(t.word, worth*earned(t.mentions, saturation))
			if t.termInName {
				t.wordInName = max(t.wordInName, worth)
			}
			t.mentions = 0
			t.termInName = false
		}
	}
	for _, t := range r.withWord {
		t.score += t.word
		t.nameScore += t.wordInName
		t.nameWords += t.wordInName / (weight * wordRarity)
		t.word, t.wordInName = 0, 0
	}
	worth := weight * min(wordRarity, rarity(len(r.filesWithWord), len(r.files))+1)
	meanLength := float32(r.length+1) / float32(len(r.files)+1)
	for _, f := range r.filesWithWord {
		mentions := f.mentions * mentionIn(float32(f.file.length), meanLength, fileLengthEffect)
		f.score += worth * (earned(mentions, fileSaturation) + f.path)
		f.mentions, f.path = 0, 0
	}
	return nil
}

// These are the parts of the shared BM25 in float32, which halves the memory of the tallies.

func rarity(having, all int) float32 { return float32(rank.Rarity(float64(having), float64(all))) }

func earned(mentions float32, saturation float64) float32 {
	return float32(rank.BM25{Saturation: saturation}.Earned(float64(mentions)))
}

func mentionIn(length, meanLength float32, lengthEffect float64) float32 {
	return float32(rank.BM25{LengthEffect: lengthEffect}.Mention(float64(length), float64(meanLength)))
}

// collect counts the mentions of a term in each chunk and each file.
func (r *ranker) collect(v variant) error {
	r.withTerm = r.withTerm[:0]
	mention := func(t *tally, inChunk, inFile, inPath float32) {
		if t.mentions == 0 {
			r.withTerm = append(r.withTerm, t)
		}
		f := &r.fileTallies[t.file.number]
		if f.mentions == 0 && f.path == 0 {
			f.file = t.file
			r.filesWithWord = append(r.filesWithWord, f)
		}
		t.mentions += inChunk
		f.mentions += v.weight * inFile
		f.path = max(f.path, v.weight*inPath)
	}
	err := r.postings(nameField, v.term, func(t *tally, flags int) {
		if flags&inName != 0 {
			t.termInName = true
			mention(t, nameWeight, nameWeight, 0)
		}
		if flags&inOwner != 0 {
			mention(t, ownerWeight, ownerWeight, 0)
		}
		if flags&inFileName != 0 {
			mention(t, pathWeight, 0, fileNameBonus)
		} else if flags&inFolder != 0 {
			mention(t, pathWeight, 0, folderBonus)
		}
	})
	if err != nil || v.namesOnly {
		return err
	}
	return r.postings(textField, v.term, func(t *tally, times int) {
		doc := float32(times >> docShift & maxDoc)
		code := float32(times >> codeShift)
		inDoc := summaryWeight*float32(times&inSummary) + docWeight*doc*mentionIn(float32(t.Doc), usualDoc, docLengthEffect)
		mention(t, inDoc+code*mentionIn(float32(t.Code), usualCode, codeLengthEffect), doc+code, 0)
	})
}

// postings visits the tally of each chunk that has a term.
func (r *ranker) postings(field, term string, visit func(*tally, int)) error {
	tallies := r.tallies
	for _, part := range r.snapshot.Segments() {
		var unread error
		refs := r.refs[part.Id()]
		err := bleveindex.Postings(part, field, term, func(number uint64, value int) bool {
			t := &tallies[number]
			if t.file == nil {
				if refs[number].file == nil {
					refs[number], unread = r.find(part, number)
					if unread != nil {
						return false
					}
				}
				t.ref = refs[number]
				r.matched = append(r.matched, t)
				t.piece = t.file.pieces[t.ordinal]
			}
			visit(t, value)
			return true
		})
		err = cmp.Or(err, unread)
		if err != nil {
			return err
		}
		tallies = tallies[len(refs):]
	}
	return nil
}
