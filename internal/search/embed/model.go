// Package embed is search by meaning: it keeps the vectors that a built-in model or an endpoint makes, and finds the nearest.
package embed

import (
	"context"
	"math"
)

// A Model turns texts into vectors.
type Model interface {
	// Name tells models apart, since their vectors cannot be compared.
	Name() string
	// Embed returns a vector for each text.
	Embed(ctx context.Context, texts ...string) ([]Vector, error)
	// EmbedQuery returns no vector for a query that the model cannot read.
	EmbedQuery(ctx context.Context, query string) (Vector, error)
	// Unrelated is the similarity up to which two texts have nothing to do with each other, or 0 if that is not known.
	Unrelated() float64
}

// A Vector has length 1.
type Vector []float32

// Normalise gives v the length 1, and reports whether that was possible.
func (v Vector) Normalise() bool {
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
