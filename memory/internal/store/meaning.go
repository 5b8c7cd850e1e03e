package store

import (
	"context"
	"fmt"

	"github.com/mcps/mcps/internal/search/rank"
	"github.com/mcps/mcps/internal/search/words"
	"github.com/mcps/mcps/memory/internal/journal"
)

// These were tuned on the LoCoMo conversations that docs/performance.md names. BenchmarkRecall measures a change.
const (
	// meaningWeight is what the nearest entry gets, where the best by its words gets 1.
	meaningWeight = 0.7
	// shortlist is how many of the best entries the reranker reads. The time of a search grows with it.
	shortlist = 20
	// rerankerWeight is that of its verdict, where the score that made the shortlist has 1.
	rerankerWeight = 1
)

// lead is how many characters before its first match the reranker starts to read a long entry.
const lead = 200

// nearest ranks by meaning, and notes in f whatever kept it from that.
func (s *Store) nearest(ctx context.Context, query string, scope journal.Scope, f *Found) []rank.Match[journal.Key] {
	if s.meaning == nil {
		return nil
	}
	near, err := s.meaning.Nearest(ctx, query, scope)
	switch {
	case err != nil:
		f.Notes = append(f.Notes, fmt.Sprintf("Searched by words only, not by meaning: %v.", err))
	case near.Lacking > 0:
		f.Notes = append(
			f.Notes,
			fmt.Sprintf("Memories with no embedding yet, searched by words only: %d. %s", near.Lacking, near.Outlook()),
		)
	}
	return near.Matches
}

type slotMatch = rank.Match[*journal.Slot]

func fuse(c *journal.Catalogue, scope journal.Scope, byWords []slotMatch, nearest []rank.Match[journal.Key]) []slotMatch {
	byMeaning := rank.Evidence[*journal.Slot]{Weight: meaningWeight}
	standIns := c.StandIns(scope)
	seen := map[*journal.Slot]bool{}
	for _, near := range nearest {
		slot := c.Find(near.Key)
		if slot == nil {
			continue
		}
		// A stand-in gets the score of the nearest that it stands for, which comes first.
		if standIn := standIns.For(slot); standIn != nil && !seen[standIn] {
			seen[standIn] = true
			byMeaning.Matches = append(byMeaning.Matches, slotMatch{Key: standIn, Score: near.Score})
		}
	}
	return rank.Fuse(rank.Evidence[*journal.Slot]{Matches: byWords, Weight: 1}, byMeaning)
}

// rerank puts the best entries in a better order.
func (s *Store) rerank(ctx context.Context, query string, best []scored, f *Found) {
	if s.reranker == nil || len(best) < 2 {
		return
	}
	texts := make([]string, len(best))
	for i, match := range best {
		content := match.Key.Content
		texts[i] = match.Key.Name + "\n" + string([]rune(content)[max(0, words.FirstMatch(content, query)-lead):])
	}
	scores, err := s.reranker.Score(ctx, query, texts)
	if err != nil {
		f.Notes = append(f.Notes, fmt.Sprintf("The reranker was not used: %v.", err))
		return
	}
	verdicts := rank.Evidence[*hit]{Weight: rerankerWeight}
	for i, score := range scores {
		verdicts.Matches = append(verdicts.Matches, scored{Key: best[i].Key, Score: score})
	}
	rank.AboveWorst(verdicts.Matches)
	copy(best, rank.Fuse(rank.Evidence[*hit]{Matches: best, Weight: 1}, verdicts))
}
