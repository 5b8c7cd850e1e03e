package model

import (
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/mcps/mcps/internal/search/bert"
	"github.com/mcps/mcps/internal/testing/servetest"
)

// halved returns a model as the images carry it.
func halved(t *testing.T, r release) *runner {
	from, to := pulled(t, r).folder, t.TempDir()
	for _, name := range []string{bert.ConfigFile, bert.TokenizerFile} {
		servetest.Must(t, os.Symlink(filepath.Join(from, name), filepath.Join(to, name)))
	}
	servetest.Must(t, bert.Halve(filepath.Join(from, bert.WeightsFile), filepath.Join(to, bert.WeightsFile)))
	half := &runner{release: r, folder: to}
	servetest.Must(t, half.verify(t.Context()))
	return half
}

func TestHalfPrecisionGivesTheSameResults(t *testing.T) {
	want := servetest.Decode[recording](t, servetest.Read(t, "testdata", "python.json"))
	r := embedders()[0]
	vectors, err := embedder{halved(t, r)}.Embed(t.Context(), want.Texts...)
	servetest.Must(t, err)
	for i, vector := range want.Vectors[r.name()] {
		if similarity := vectors[i].Similarity(vector); similarity < 0.9999 {
			t.Errorf("a similarity of %v for %.40q", similarity, want.Texts[i])
		}
	}
	scores, err := (&Reranker{halved(t, crossEncoder())}).Score(t.Context(), want.Texts[0], want.Texts)
	servetest.Must(t, err)
	for i, score := range want.Scores {
		if want.Texts[i] != "" && math.Abs(scores[i]-score) > 0.02 {
			t.Errorf("a score of %v, not %v, for %.40q", scores[i], score, want.Texts[i])
		}
	}
}
