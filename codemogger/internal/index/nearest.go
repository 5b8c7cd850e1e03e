package index

import (
	"context"
	"fmt"

	"github.com/blevesearch/bleve/v2/index/scorch"

	"github.com/mcps/mcps/internal/search/bleveindex"
	"github.com/mcps/mcps/internal/search/embed"
	"github.com/mcps/mcps/internal/search/rank"
)

// nearest ranks by meaning. A model that fails costs a note, not the search.
func (x *Index) nearest(ctx context.Context, request Request, answer *Answer) []rank.Match[ref] {
	if x.Vectors == nil || request.Literal {
		return nil
	}
	matches, note, err := x.compare(ctx, request)
	if err != nil {
		note = fmt.Sprintf("Searched by words only: %v.", err)
	}
	if note != "" {
		answer.Notes = append(answer.Notes, note)
	}
	return matches
}

// compare returns the chunks that are near the query, and a note if it could not look at all of them.
func (x *Index) compare(ctx context.Context, request Request) (matches []rank.Match[ref], note string, err error) {
	compared, err := x.items(ctx, request.keeps)
	if err != nil {
		return nil, "", err
	}
	// A large folder takes many minutes to embed. Meanwhile, most of the gain is had from the best chunks by their words.
	missing := x.Vectors.Missing(compared)
	leadersOnly := x.builtIn && len(missing) > embed.LargestBatch && tooFewVectors(len(missing), len(compared))
	if leadersOnly {
		defer x.Vectors.Fill(missing)
		compared, err = x.leaders(ctx, request)
		if err != nil {
			return nil, "", err
		}
	}
	near, err := x.Vectors.Nearest(ctx, request.Query, compared, meaningDepth)
	if err != nil {
		return nil, "", err
	}
	lacking := near.Lacking
	if leadersOnly {
		lacking = len(missing)
	}
	switch {
	case lacking == 0:
	case tooFewVectors(near.Lacking, len(compared)) || len(compared) == 0:
		return nil, fmt.Sprintf("Searched by words only, since %d chunks have no embedding yet. %s", lacking, near.Outlook()), nil
	case leadersOnly:
		note = fmt.Sprintf("Only the best matches by words were compared by meaning, since %d chunks have no embedding yet. %s",
			lacking, near.Outlook())
	default:
		note = fmt.Sprintf("%d chunks have no embedding yet and were searched by words only. %s", lacking, near.Outlook())
	}
	return near.Matches, note, nil
}

// tooFewVectors reports whether the part that has vectors would be so favoured over the rest that no model ranks better.
func tooFewVectors(lacking, all int) bool { return lacking > all/10 }

// leaders returns the best chunks by their words, as many as a search may wait for.
func (x *Index) leaders(ctx context.Context, request Request) (items []embed.Item[ref], err error) {
	err = x.use(ctx, func(s *bleveindex.Session, c *catalogue) error {
		return s.Read(func(snapshot *scorch.IndexSnapshot) error {
			r := newRanker(c, snapshot, &x.scratch, request)
			if err := r.scoreQuery(); err != nil {
				return err
			}
			if r.query.OnlySymbol && r.isDefined() {
				return nil // its definitions come first anyway, so meaning is not worth a wait
			}
			best, _ := r.best(nil)
			for _, one := range best[:min(len(best), embed.LargestBatch)] {
				items = append(items, embed.Item[ref]{Key: one, ID: one.file.pieces[one.ordinal].Text})
			}
			return nil
		})
	})
	return items, err
}
