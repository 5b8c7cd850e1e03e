package index

import "github.com/mcps/mcps/internal/search/rank"

// fuse joins the best chunks by their words with the nearest by meaning.
func (r *ranker) fuse(top []*tally, nearest []rank.Match[ref]) (fused []*tally) {
	byWords := rank.Evidence[*tally]{Weight: 1}
	tallies := map[ref]*tally{}
	for _, t := range top {
		tallies[t.ref] = t
		byWords.Matches = append(byWords.Matches, rank.Match[*tally]{Key: t, Score: float64(t.score)})
	}
	byMeaning := rank.Evidence[*tally]{Weight: meaningWeight}
	for _, near := range nearest {
		f := near.Key.file
		if r.files[f.id()] != f {
			continue // it has changed since
		}
		t := tallies[near.Key]
		if t == nil {
			t = &tally{ref: near.Key, piece: f.pieces[near.Key.ordinal]}
		}
		byMeaning.Matches = append(byMeaning.Matches, rank.Match[*tally]{Key: t, Score: near.Score * float64(r.prior(t))})
	}
	for _, match := range rank.Fuse(byWords, byMeaning, r.byFileMeaning(top, byMeaning.Matches)) {
		match.Key.score = float32(match.Score)
		fused = append(fused, match.Key)
	}
	return fused
}

// byFileMeaning credits chunks for standing in a file that has several near ones, the nearest counting most.
func (r *ranker) byFileMeaning(top []*tally, nearest []rank.Match[*tally]) rank.Evidence[*tally] {
	rank.Sort(nearest)
	scores, counts := map[*file]float64{}, map[*file]float64{}
	for _, near := range nearest {
		counts[near.Key.file]++
		scores[near.Key.file] += near.Score / (counts[near.Key.file] * counts[near.Key.file])
	}
	evidence := rank.Evidence[*tally]{Weight: fileMeaningWeight}
	for _, t := range top {
		evidence.Matches = append(evidence.Matches, rank.Match[*tally]{Key: t, Score: scores[t.file] * float64(r.prior(t))})
	}
	return evidence
}
