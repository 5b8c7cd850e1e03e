package index

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/blevesearch/bleve/v2/index/scorch"

	"github.com/mcps/mcps/codemogger/internal/chunk"
	"github.com/mcps/mcps/internal/search/bleveindex"
)

// smallEffort is how much is looked over before every search: about 2,000 ordinary files.
const smallEffort = 32 << 20

// A Request is a search.
type Request struct {
	Query string
	// Literal keeps to the query's own words: no related ones, and no vectors.
	Literal       bool
	Offset, Limit int
	// Keep is asked once about each file, by its whole path and that from its root. It may be nil.
	Keep func(path, relative string) bool
}

func (r Request) keeps(f *file) bool { return r.Keep == nil || r.Keep(f.Path, f.relative()) }

// A Hit is a chunk as it is on disk now.
type Hit struct {
	Head
	Path  string
	Root  string
	Lines []string // from Start to End
}

// An Answer is the result of a search.
type Answer struct {
	Hits []Hit
	// Total is how many hits there are on all pages.
	Total int
	// Undefined is the query if that is a name which nothing defines. Then the hits are only those that
	// have it as written, and Similar names a few of the others.
	Undefined string
	Similar   []string
	// Unparsed is set if one of those hits is in a file that was not parsed whole, and so may define it after all.
	Unparsed    bool
	FilteredOut int
	Notes       []string

	stale []string // the roots of the hits that were dropped
}

// Search returns the best chunks. Small roots are updated first. A large one is
// updated if a hit in it has changed, or if what was asked for is not found.
func (x *Index) Search(ctx context.Context, request Request) (Answer, error) {
	roots, err := x.Roots(ctx)
	if err != nil {
		return Answer{}, err
	}
	var small, large []string
	effort := 0
	for _, root := range roots {
		switch {
		case !root.Finished:
		case effort+root.Effort <= smallEffort:
			small = append(small, root.Path)
			effort += root.Effort
		default:
			large = append(large, root.Path)
		}
	}
	answer, err := x.updateAndFind(ctx, small, request)
	suspect := answer.stale
	if (len(answer.Hits) == 0 || answer.Undefined != "") && len(suspect) == 0 {
		suspect = large
	}
	if err == nil && len(suspect) > 0 {
		return x.updateAndFind(ctx, suspect, request)
	}
	return answer, err
}

func (x *Index) updateAndFind(ctx context.Context, roots []string, request Request) (answer Answer, _ error) {
	for _, root := range roots {
		if _, err := x.Update(ctx, root); ctx.Err() != nil {
			return answer, context.Cause(ctx)
		} else if err != nil {
			answer.Notes = append(answer.Notes, fmt.Sprintf("Changes in %s may be missed: %v.", root, err))
		}
	}
	nearest := x.nearest(ctx, request, &answer)
	var (
		best  []ref
		heads []Head
	)
	err := x.use(ctx, func(s *bleveindex.Session, c *catalogue) error {
		return s.Read(func(snapshot *scorch.IndexSnapshot) error {
			r := newRanker(c, snapshot, &x.scratch, request)
			if err := r.scoreQuery(); err != nil {
				return err
			}
			if r.query.Cut {
				answer.Notes = append(answer.Notes, "The query is long, so its last words were not searched for; ask for them separately.")
			}
			best, answer.FilteredOut = r.best(nearest)
			answer.Total = len(best)
			answer.Undefined = r.undefined()
			if answer.Undefined == "" {
				best = pageOf(best, request)
			}
			for _, one := range best {
				head, err := readHead(snapshot, one)
				if err != nil {
					return err
				}
				heads = append(heads, head)
			}
			return nil
		})
	})
	answer.read(best, heads)
	if answer.Undefined != "" {
		answer.keepMentions()
		answer.Hits = pageOf(answer.Hits, request)
	}
	return answer, err
}

func pageOf[T any](all []T, request Request) []T {
	rest := all[min(request.Offset, len(all)):]
	return rest[:min(request.Limit, len(rest))]
}

// keepMentions drops the hits that have only some words of the name that was asked for.
func (a *Answer) keepMentions() {
	const shownSimilar = 3
	name := strings.ToLower(a.Undefined)
	mentions := func(text string) bool { return strings.Contains(strings.ToLower(text), name) }
	var kept []Hit
	for _, hit := range a.Hits {
		if mentions(filepath.Base(hit.Path)) || slices.ContainsFunc(hit.Lines, mentions) {
			kept = append(kept, hit)
			a.Unparsed = a.Unparsed || hit.Unparsed
		} else if len(a.Similar) < shownSimilar && hit.Kind != chunk.Loose && !slices.Contains(a.Similar, hit.Title) {
			a.Similar = append(a.Similar, hit.Title)
		}
	}
	a.Hits = kept
	a.Total = len(kept)
}

// read turns into hits the chunks whose files are as they were indexed.
func (a *Answer) read(refs []ref, heads []Head) {
	lines := map[*file][]string{}
	for i, head := range heads {
		f := refs[i].file
		if lines[f] == nil {
			text, ok := f.read()
			if !ok {
				if !slices.Contains(a.stale, f.Root) {
					a.stale = append(a.stale, f.Root)
				}
				continue
			}
			lines[f] = chunk.Lines(text)
		}
		a.Hits = append(a.Hits, Hit{head, f.Path, f.Root, lines[f][head.Start-1 : head.End]})
	}
}
