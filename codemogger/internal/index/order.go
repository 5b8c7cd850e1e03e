package index

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/mcps/mcps/codemogger/internal/source"
	"github.com/mcps/mcps/codemogger/internal/terms"
	"github.com/mcps/mcps/internal/search/rank"
)

const (
	// shortlist is how many chunks are put in their final order.
	shortlist = 300
	// maxRepeats bounds the effect of repeatFactor.
	maxRepeats = 4
)

// best returns the chunks in order, and how many matches the request's filter refused.
func (r *ranker) best(nearest []rank.Match[ref]) (refs []ref, filteredOut int) {
	// When the query is a name, its definitions come first whatever else scores.
	tier := func(t *tally) float32 {
		if !r.query.OnlySymbol || t.symbol == 0 {
			return 0
		}
		if t.file.role == source.Main && t.Sort != inlineTest {
			return 2 + t.symbol*sortFactor(t.Sort)
		}
		return t.symbol * sortFactor(t.Sort)
	}
	better := func(a, b *tally) int {
		if order := cmp.Or(cmp.Compare(tier(b), tier(a)), cmp.Compare(b.score, a.score)); order != 0 {
			return order
		}
		return cmp.Or(cmp.Compare(a.file.Path, b.file.Path), a.ordinal-b.ordinal)
	}
	var (
		top   []*tally
		worst *tally
	)
	trim := func() {
		slices.SortFunc(top, better)
		if len(top) > shortlist {
			worst = top[shortlist]
			top = top[:shortlist]
		}
	}
	for _, t := range r.matched {
		if !r.finish(t) {
			filteredOut++
		} else if worst == nil || (t.score >= worst.score || t.symbol > 0) && better(t, worst) < 0 {
			top = append(top, t)
			if len(top) > 2*shortlist {
				trim()
			}
		}
	}
	trim()
	repeat := repeatFactor
	if len(nearest) > 0 {
		repeat = fusedRepeatFactor
		top = r.fuse(top, nearest)
		trim()
	}
	for _, t := range top {
		f := &r.fileTallies[t.file.number]
		t.score *= float32(math.Pow(repeat, float64(min(f.shown, maxRepeats))))
		f.shown++
	}
	trim()
	for _, t := range top {
		refs = append(refs, t.ref)
	}
	return refs, filteredOut
}

// isDefined reports whether a chunk defines a name that the query mentions.
func (r *ranker) isDefined() bool {
	return slices.ContainsFunc(r.matched, func(t *tally) bool { return t.symbol > 0 })
}

// undefined returns the query if it is written as a name, unlike a plain word, and no chunk defines that.
func (r *ranker) undefined() string {
	if !r.query.OnlySymbol || len(r.query.Symbols) == 0 || r.isDefined() {
		return ""
	}
	// In code, the owner of a member is mostly a variable with another name.
	symbol := r.query.Symbols[0]
	name := symbol[strings.LastIndex(symbol, ".")+1:]
	if !isMarked(name) {
		return ""
	}
	return name
}

// isMarked reports whether a name is written as no plain word is.
func isMarked(name string) bool {
	return strings.ContainsFunc(name, func(c rune) bool { return c == '_' || unicode.IsUpper(c) })
}

// finish turns a chunk's score for its words into its whole score, unless its file is filtered out.
func (r *ranker) finish(t *tally) bool {
	prior := r.prior(t)
	named := t.nameScore * min(1, t.nameWords/float32(max(1, t.NameWords)))
	t.score = prior * (t.score + namedBonus*named + fileWeight*r.fileTallies[t.file.number].score) * (1 + mentionedBonus*min(1, t.symbol))
	return prior > 0
}

// prior is how likely a chunk is to be an answer, whatever its text. It is below 0 if its file is filtered out.
func (r *ranker) prior(t *tally) float32 {
	f := &r.fileTallies[t.file.number]
	if f.prior == 0 {
		f.prior = -1
		if r.request.keeps(t.file) {
			f.prior = r.roleFactor(t.file.role)
		}
	}
	prior := f.prior * sortFactor(t.Sort)
	if t.Sort == inlineTest && t.file.role != source.Test {
		prior *= r.roleFactor(source.Test)
	}
	return prior * (1 - smallEffect*smallSize/(smallSize+float32(t.Doc)+float32(t.Code)))
}

// roleFactor puts source before tests and the like, unless the query asks for those.
func (r *ranker) roleFactor(role source.Role) float32 {
	unless := func(factor float32, forms ...string) float32 {
		if slices.ContainsFunc(r.query.Words, func(w terms.Word) bool { return slices.Contains(forms, w.Form) }) {
			return 0.9
		}
		return factor
	}
	switch role {
	case source.Test:
		return unless(0.45, "tests", "spec", "specs", "fixture", "benchmark", "unittest")
	case source.Example:
		return unless(0.55, "example", "examples", "sample", "demo", "benchmark")
	case source.Document:
		return unless(0.5, "readme", "docs", "documentation", "guide", "changelog", "install")
	case source.Borrowed, source.Declaration:
		return 0.75
	}
	return 1
}

func sortFactor(s sort) float32 {
	switch s {
	case value:
		return 0.85
	case wrapper, loose:
		return 0.75
	}
	return 1
}
