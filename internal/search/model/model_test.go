package model

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/search/bert"
	"github.com/mcps/mcps/internal/search/embed"
	"github.com/mcps/mcps/internal/testing/servetest"
)

func pulled(tb testing.TB, r release) *runner {
	tb.Helper()
	found := Settings{Folder: settings.Path(servetest.Models(tb))}.find(r, nil)
	if found == nil {
		servetest.Missing(tb, r.name()+" (make test-deps)")
	}
	return found
}

// A recording is what testdata/record.py got from Python's sentence-transformers.
type recording struct {
	Texts   []string
	Vectors map[string][]embed.Vector
	Scores  []float64
}

func TestResultsAreThoseOfPython(t *testing.T) {
	want := servetest.Decode[recording](t, servetest.Read(t, "testdata", "python.json"))
	for _, r := range embedders() {
		vectors, err := embedder{pulled(t, r)}.Embed(t.Context(), want.Texts...)
		servetest.Must(t, err)
		servetest.Equal(t, len(vectors), len(want.Vectors[r.name()]))
		for i, vector := range vectors {
			if similarity := vector.Similarity(want.Vectors[r.name()][i]); similarity < 0.9999 {
				t.Errorf("%s: a similarity of %v for %.40q", r.name(), similarity, want.Texts[i])
			}
		}
	}
	scores, err := (&Reranker{pulled(t, crossEncoder())}).Score(t.Context(), want.Texts[0], want.Texts)
	servetest.Must(t, err)
	for i, score := range want.Scores {
		if want.Texts[i] != "" && math.Abs(scores[i]-score) > 0.01 { // Python takes an empty text for no text
			t.Errorf("a score of %v, not %v, for %.40q", scores[i], score, want.Texts[i])
		}
	}
}

func TestUnrelatedTextsAreBelowTheFloor(t *testing.T) {
	queries := []string{"pets", "where is the database?", "travel plans", "what does she drink", "health", "money owed"}
	notes := []string{
		"Our puppy is called Rex", "PostgreSQL runs on the second server", "The flight to Lisbon leaves on Friday",
		"Prefers coffee over tea", "The doctor wants another blood test", "The invoice for March is still unpaid",
	}
	for _, r := range embedders() {
		model := embedder{pulled(t, r)}
		asked, err := model.Embed(t.Context(), queries...)
		servetest.Must(t, err)
		stored, err := model.Embed(t.Context(), notes...)
		servetest.Must(t, err)
		var right, wrong int
		for q := range queries {
			for n := range notes {
				if above := float64(asked[q].Similarity(stored[n])) > r.unrelated; above && q == n {
					right++
				} else if above {
					wrong++
				}
			}
		}
		t.Logf("%s passes %d of 6 related pairs and %d of 30 others", r.name(), right, wrong)
		if right < 5 || wrong > 3 {
			t.Fail()
		}
	}
}

func TestOnlyTheMultilingualModelReadsOtherScripts(t *testing.T) {
	for _, r := range embedders() {
		vector, err := embedder{pulled(t, r)}.EmbedQuery(t.Context(), "東京で会議")
		servetest.Must(t, err)
		servetest.Equal(t, vector == nil, r.english)
	}
}

func TestAnIdleModelIsClosed(t *testing.T) {
	model := embedder{pulled(t, embedders()[0])}
	synctest.Test(t, func(t *testing.T) {
		openAfter := func(idle time.Duration) bool {
			time.Sleep(idle)
			model.mu.Lock()
			defer model.mu.Unlock()
			return model.network != nil
		}
		servetest.Equal(t, openAfter(0), false)
		_, err := model.Embed(t.Context(), "a note")
		servetest.Must(t, err)
		servetest.Equal(t, openAfter(2*keptAfterTexts), false)
		_, err = model.EmbedQuery(t.Context(), "a query")
		servetest.Must(t, err)
		servetest.Equal(t, openAfter(keptAfterQuery/2), true)
		servetest.Equal(t, openAfter(keptAfterQuery), false)
	})
}

func TestDoctorSaysWhatToDo(t *testing.T) {
	s := Settings{Folder: settings.Path(t.TempDir())}
	finding, err := s.Describe(t.Context(), Embeds, nil)
	servetest.Must(t, err)
	servetest.Contains(t, finding, "words alone", "model pull")

	r := embedders()[0]
	servetest.Must(t, s.Name.UnmarshalText([]byte("Sentence-Transformers/all-minilm-l6-v2")))
	_, err = s.Describe(t.Context(), Embeds, nil)
	servetest.Contains(t, err.Error(), "all-MiniLM-L6-v2 has not been pulled")

	servetest.Must(t, os.Mkdir(r.folderIn(string(s.Folder)), 0o700))
	for _, f := range r.files {
		servetest.Must(t, os.WriteFile(filepath.Join(r.folderIn(string(s.Folder)), f.name), []byte("{"), 0o600))
	}
	_, err = s.Describe(t.Context(), Embeds, nil)
	servetest.Contains(t, err.Error(), "damaged", "model pull")
	_, err = s.Embedder(nil, AllTokens, nil).Embed(t.Context(), "text")
	servetest.Contains(t, err.Error(), "damaged", "model pull")

	servetest.Must(t, s.Name.UnmarshalText([]byte("Off")))
	servetest.Equal(t, s.Embedder(nil, AllTokens, nil), nil)
}

// BenchmarkQuery is the counterpart of `python testdata/record.py time`.
func BenchmarkQuery(b *testing.B) {
	model := embedder{pulled(b, embedders()[0])}
	for b.Loop() {
		_, err := model.EmbedQuery(b.Context(), "How do we authenticate users of the mobile app?")
		servetest.Must(b, err)
	}
}

func TestADamagedModelGivesNoVectorsAndNoCrash(t *testing.T) {
	sound := pulled(t, embedders()[0])
	model := embedder{&runner{release: sound.release, folder: t.TempDir()}}
	servetest.Must(t, os.CopyFS(model.folder, os.DirFS(sound.folder)))
	weights := []byte(servetest.Read(t, model.weights()))

	err := model.each(t.Context(), 1, 0, func(network *bert.Network, _ int) {
		if os.Truncate(model.weights(), 0) == nil {
			network.Embed("a note", AllTokens)
		}
	})
	servetest.Equal(t, err, errChanged)

	weights[len(weights)/2] ^= 1
	servetest.Must(t, os.WriteFile(model.weights(), weights, 0o600))
	_, err = model.Embed(t.Context(), "a note")
	servetest.Contains(t, fmt.Sprint(err), "damaged")

	weights[len(weights)/2] ^= 1
	servetest.Must(t, os.WriteFile(model.weights(), weights, 0o600))
	_, err = model.Embed(t.Context(), "a note")
	servetest.Must(t, err)
}
