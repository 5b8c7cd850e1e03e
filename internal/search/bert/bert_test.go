package bert

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/testing/servetest"
)

// The whole network is held to Python's results in package model.

func TestEveryKernelMultiplies(t *testing.T) {
	servetest.Property(t, func(rt *rapid.T) {
		rows := rowsAtOnce * rapid.IntRange(1, 3).Draw(rt, "tiles")
		b := make([]row, rapid.IntRange(1, 5).Draw(rt, "columns"))
		draw := func(count int) []float32 {
			return rapid.SliceOfN(rapid.Float32Range(-2, 2), count, count).Draw(rt, "numbers")
		}
		copy(numbers(b), draw(len(b)*lanes))
		a := matrix{draw(rows * len(b)), len(b), 1}
		if rapid.Bool().Draw(rt, "transposed") {
			a.rowStep, a.columnStep = 1, rows
		}
		for k, multiply := range kernels() {
			out := make([]row, rows)
			multiply(out, a, b)
			multiply(out, a, b) // a kernel adds to what is there
			for i, got := range numbers(out) {
				var want float32
				for c := range b {
					want += 2 * a.values[i/lanes*a.rowStep+c*a.columnStep] * b[c][i%lanes]
				}
				if math.Abs(float64(got-want)) > 1e-4 {
					rt.Fatalf("kernel %d gave %v, not %v, at %d", k, got, want, i)
				}
			}
		}
	})
}

func FuzzTokenizers(f *testing.F) {
	f.Add("ab 東京 \xff é!", "bab")
	pieces := wordPiece{"[UNK]": 1, "a": 2, "##b": 3}
	sentences := unigram{"<unk>": {1, 0}, "▁a": {2, -1}, "b": {3, -2}}
	f.Fuzz(func(t *testing.T, query, text string) {
		for _, v := range []vocabulary{pieces, sentences} {
			tokens, second := (&tokenizer{v, 8, 9}).pair(query, text, 16)
			if len(tokens) > 16 || tokens[0] != 8 || tokens[second-1] != 9 || tokens[len(tokens)-1] != 9 {
				t.Errorf("%q and %q gave %v", query, text, tokens)
			}
		}
	})
}

func FuzzWeights(f *testing.F) {
	const header = `{"w":{"dtype":"F32","data_offsets":[0,8]}}     `
	f.Add(append([]byte{byte(len(header)), 0, 0, 0, 0, 0, 0, 0}, header+"12345678"...))
	f.Fuzz(func(t *testing.T, content []byte) {
		var file weightsFile
		if file.parse(content) && len(file.tensor("w", 2)) != 2 && file.err == nil {
			t.Error("a tensor of the wrong size passed")
		}
	})
}
