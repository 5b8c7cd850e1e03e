package words

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestLikeness(t *testing.T) {
	for pair, want := range map[[2]string]float64{
		{"We deployed the databases.", "DEPLOY a database"}: 1,
		{"It runs tests", "run a test"}:                     1,
		{"port 10000001", "port 10000002"}:                  0.5,
		{"Сервер в Москве", "сервера в Казани"}:             2.0 / 3,
		{"東京会議室", "東京会議"}:                                   6.0 / 7,
		{"it is the cat", "it is the dog"}:                  0,
		{"", "?"}:                                           0,
	} {
		if got := NewSketch(pair[0]).Likeness(NewSketch(pair[1])); got != want {
			t.Errorf("%q: got %v, want %v", pair, got, want)
		}
	}
}

func TestASketchIgnoresOrderAndRepeats(t *testing.T) {
	servetest.Property(t, func(rt *rapid.T) {
		a, b := rapid.String().Draw(rt, "a"), rapid.String().Draw(rt, "b")
		if got := NewSketch("walrus", a, b).Likeness(NewSketch(b + " " + a + " walrus " + b)); got != 1 {
			rt.Fatalf("got %v", got)
		}
	})
}
