package search

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/blevesearch/bleve/v2/index/scorch"

	"github.com/mcps/mcps/internal/search/rank"
	"github.com/mcps/mcps/internal/search/words"
	"github.com/mcps/mcps/memory/internal/journal"
)

// The first four were tuned on the LoCoMo conversations that docs/performance.md names, as BenchmarkRecall measures
// them. The others were not tuned.
const (
	// saturation and lengthEffect are BM25's k1 and b. A note is long because it says
	// more, not because it is wordy, so length counts for little against it.
	saturation   = 0.8
	lengthEffect = 0.3
	// nameWeight is how many mentions in the text one in the name is worth.
	nameWeight = 2
	// namedBonus raises an entry by the share of its name that the query contains: a name says what a note is about.
	namedBonus = 0.75
	// relativeWeight is that of a longer or shorter word with the same start.
	relativeWeight = 0.5
	typoWeight     = 0.7
	// characterWeight is that of one character, beside a pair.
	characterWeight = 0.3
)

// A Ranking is the answer to a query.
type Ranking struct {
	Best        []rank.Match[*journal.Slot]
	Total       int // of matches, of which Best are the first
	FilteredOut int // matches that are out of scope
	// Superseded and Repeated count the matches that another entry stands in for.
	Superseded, Repeated int
	// Guesses are the words that stood in for those that no entry has.
	Guesses []string
}

// Search finds the best entries in scope for a query, up to limit, and calls use with
// them. The slots are valid until it returns.
func (x *Index) Search(
	ctx context.Context, query string, scope journal.Scope, limit int, use func(*journal.Catalogue, Ranking) error,
) error {
	return x.use(ctx, false, func(s *session, c *journal.Catalogue) error {
		x.scratch.reset(len(c.Slots))
		r := ranker{session: s, scratch: &x.scratch, namespace: scope.Namespace, totals: c.Totals(scope.Namespace)}
		r.bm25 = rank.BM25{Saturation: saturation, LengthEffect: lengthEffect}
		err := s.Read(func(snapshot *scorch.IndexSnapshot) error {
			s.track(snapshot)
			r.snapshot = snapshot
			return r.scoreAll(words.Query(query))
		})
		if err != nil {
			return err
		}
		return use(c, r.ranking(scope, limit))
	})
}

// A ranker scores one query. Its statistics are those of one namespace.
type ranker struct {
	*session
	*scratch
	snapshot  *scorch.IndexSnapshot
	namespace string
	totals    journal.Totals
	bm25      rank.BM25
	stemmer   words.Stemmer
	guesses   []string
}

// scratch grows with the store, so one search leaves it to the next.
type scratch struct {
	tallies []tally // by slot number
	matched []*journal.Slot
	having  []*journal.Slot // the word being scored
	shown   []*journal.Slot // the stand-ins of the matched
}

func (s *scratch) reset(slots int) {
	s.matched = s.matched[:0]
	s.shown = s.shown[:0]
	s.tallies = slices.Grow(s.tallies[:0], slots)[:slots]
	clear(s.tallies)
}

type tally struct {
	score    float32
	named    float32 // words of the name that matched
	mentions float32 // of the word being scored
	shown    float32 // the best score among the matches that the entry stands for
}

// A variant is a term that can stand for a word of the query.
type variant struct {
	term   string
	weight float64
}

func (r *ranker) scoreAll(query []words.Word) error {
	var characters []words.Word
	pairs := 0 // matches of pairs of Chinese or Japanese characters
	done := map[string]bool{}
	for _, w := range query {
		stem := r.stemmer.Stem(w)
		if w.Kind == words.Character {
			characters = append(characters, w)
		}
		if w.Kind == words.Character || done[stem] {
			continue
		}
		done[stem] = true
		variants, err := r.variants(w, stem)
		if err != nil {
			return err
		}
		found, err := r.score(variants, 1, true)
		if err != nil {
			return err
		}
		if w.Kind == words.Pair {
			pairs += found
		}
	}
	// Once a pair has matched, single characters only order the matches: Tokyo shares one with Kyoto.
	for _, w := range characters {
		if _, err := r.score([]variant{{w.Form, 1}}, characterWeight, pairs == 0); err != nil {
			return err
		}
	}
	return nil
}

// score adds one word's BM25 score to the entries that have any variant of it, and counts them.
func (r *ranker) score(variants []variant, weight float64, mayMatch bool) (int, error) {
	r.having = r.having[:0]
	meanLength := float64(r.totals.Length+1) / float64(r.totals.Entries)
	for _, v := range variants {
		for _, field := range []string{nameField, textField} {
			err := r.postings(r.snapshot, field, v.term, func(slot *journal.Slot, times int) bool {
				if slot.Removed || slot.Namespace != r.namespace {
					return true
				}
				t := &r.tallies[slot.Number]
				if t.mentions == 0 {
					r.having = append(r.having, slot)
				}
				if field == nameField {
					t.mentions += float32(v.weight * nameWeight)
					t.named += float32(v.weight * weight)
				} else {
					t.mentions += float32(v.weight * float64(times) * r.bm25.Mention(float64(slot.Length), meanLength))
				}
				return true
			})
			if err != nil {
				return 0, err
			}
		}
	}
	rarity := rank.Rarity(float64(len(r.having)), float64(r.totals.Entries))
	for _, slot := range r.having {
		t := &r.tallies[slot.Number]
		if t.score == 0 && mayMatch {
			r.matched = append(r.matched, slot)
		}
		t.score += float32(weight * rarity * r.bm25.Earned(float64(t.mentions)))
		t.mentions = 0
	}
	return len(r.having), nil
}

// gather passes the score of each match to its stand-in. So a question in the words of an old note finds its successor.
func (r *ranker) gather(scope journal.Scope) Ranking {
	out := Ranking{Guesses: r.guesses}
	standIns := r.catalogue.StandIns(scope)
	for _, slot := range r.matched {
		standIn := standIns.For(slot)
		switch {
		case standIn == nil:
			out.FilteredOut++
			continue
		case standIn == slot:
		case slot.Successor != nil && !scope.Superseded:
			out.Superseded++
		default:
			out.Repeated++
		}
		t := &r.tallies[slot.Number]
		if t.named > 0 {
			t.score *= 1 + namedBonus*min(1, t.named/float32(1+strings.Count(slot.Name, " ")))
		}
		shown := &r.tallies[standIn.Number].shown
		if *shown == 0 {
			r.shown = append(r.shown, standIn)
		}
		*shown = max(*shown, t.score)
	}
	out.Total = len(r.shown)
	return out
}

func (r *ranker) ranking(scope journal.Scope, limit int) Ranking {
	// The newer of two equal entries comes first.
	better := func(a, b *journal.Slot) int {
		return cmp.Or(cmp.Compare(r.tallies[b.Number].shown, r.tallies[a.Number].shown), journal.OldestFirst(b, a))
	}
	out := r.gather(scope)
	// Candidates are sorted only now and then. The best one dropped so far is the bar for the rest.
	var best []*journal.Slot
	var worst *journal.Slot
	trim := func() {
		slices.SortFunc(best, better)
		if len(best) > limit {
			worst = best[limit]
			best = best[:limit]
		}
	}
	for _, slot := range slices.Backward(r.shown) {
		if worst == nil || better(slot, worst) < 0 {
			best = append(best, slot)
		}
		if len(best)/4 > limit {
			trim()
		}
	}
	trim()
	for _, slot := range best {
		out.Best = append(out.Best, rank.Match[*journal.Slot]{Key: slot, Score: float64(r.tallies[slot.Number].shown)})
	}
	return out
}
