package embed

import (
	"cmp"
	"math"
	"slices"
)

// A Vector has length 1.
type Vector []float32

func (v Vector) normalise() bool {
	length := float32(math.Sqrt(float64(v.Similarity(v))))
	for i := range v {
		v[i] /= length
	}
	return length > 0 && length <= math.MaxFloat32
}

// Similarity is the cosine, from -1 to 1. It is 0 for vectors of different sizes.
func (v Vector) Similarity(other Vector) (sum float32) {
	if len(v) != len(other) {
		return 0
	}
	for i, x := range v {
		sum += x * other[i]
	}
	return sum
}

// damping is the usual constant of reciprocal rank fusion.
const damping = 60

// Fuse merges rankings, best first, by reciprocal rank. The earlier ranking wins a tie.
func Fuse[T comparable](rankings ...[]T) []T {
	var fused []T
	scores := map[T]float64{}
	for _, ranking := range rankings {
		for rank, item := range ranking {
			if scores[item] == 0 {
				fused = append(fused, item)
			}
			scores[item] += 1 / float64(damping+rank+1)
		}
	}
	slices.SortStableFunc(fused, func(a, b T) int { return cmp.Compare(scores[b], scores[a]) })
	return fused
}
