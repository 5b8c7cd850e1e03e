package rank

import (
	"cmp"
	"slices"
)

// A Match is an item and how well it fits. A score of 0 is no evidence for it, and none is below that.
type Match[Key comparable] struct {
	Key   Key
	Score float64
}

// Evidence is one way of scoring items, and how much it counts.
type Evidence[Key comparable] struct {
	Matches []Match[Key]
	Weight  float64
}

// Fuse returns all the items, best first. Each kind of evidence gives its best item the whole of its weight,
// and the others their share. Unlike fusion by rank, that lets a clear winner stay ahead. The earlier item wins a tie.
func Fuse[Key comparable](all ...Evidence[Key]) []Match[Key] {
	var fused []Match[Key]
	places := map[Key]int{}
	for _, evidence := range all {
		best := 0.0
		for _, m := range evidence.Matches {
			best = max(best, m.Score)
		}
		for _, m := range evidence.Matches {
			place, seen := places[m.Key]
			if !seen {
				place = len(fused)
				places[m.Key] = place
				fused = append(fused, Match[Key]{Key: m.Key})
			}
			if best > 0 {
				fused[place].Score += evidence.Weight * m.Score / best
			}
		}
	}
	Sort(fused)
	return fused
}

// Sort puts the best first, and keeps the order of equals.
func Sort[Key comparable](matches []Match[Key]) {
	slices.SortStableFunc(matches, func(a, b Match[Key]) int { return cmp.Compare(b.Score, a.Score) })
}

// AboveWorst lowers all scores by the lowest. It is for those that have no natural zero, as a model's have not.
func AboveWorst[Key comparable](matches []Match[Key]) {
	if len(matches) == 0 {
		return
	}
	worst := slices.MinFunc(matches, func(a, b Match[Key]) int { return cmp.Compare(a.Score, b.Score) }).Score
	for i := range matches {
		matches[i].Score -= worst
	}
}
