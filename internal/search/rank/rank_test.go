package rank

import (
	"fmt"
	"math"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/search/words"
	"github.com/mcps/mcps/internal/testing/servetest"
)

func ExampleIndex() {
	index := NewIndex(Usual())
	index.Add(Field{Text: "Hall light", Weight: 3}, Field{Text: "off", Weight: 1})
	index.Add(Field{Text: "Kitchen lamp", Weight: 3}, Field{Text: "on", Weight: 1})
	index.Add(Field{Text: "Kitchen fan", Weight: 3}, Field{Text: "off", Weight: 1})

	terms := termsOf(words.Split("lights on")) // words.Query would leave out "on"
	terms[0]["lamp"] = 0.6
	for _, hit := range index.Search(terms) {
		fmt.Println("item", hit.Key, "has", hit.Terms)
	}
	// Output:
	// item 1 has 2
	// item 0 has 1
}

func TestScoresAreThoseOfTheTextbook(t *testing.T) {
	servetest.Property(t, func(rt *rapid.T) {
		texts := rapid.SliceOfN(rapid.SliceOfN(rapid.SampledFrom([]string{"cat", "dog", "the"}), 1, 6), 1, 6).Draw(rt, "texts")
		index := NewIndex(Usual())
		var length, having float64
		for _, text := range texts {
			index.Add(Field{Text: strings.Join(text, " "), Weight: 1})
			length += float64(len(text))
			if slices.Contains(text, "the") {
				having++
			}
		}
		all := float64(len(texts))
		hits := index.Search(termsOf(words.Split("The")))
		if len(hits) != int(having) {
			rt.Fatalf("%d hits for %v texts", len(hits), having)
		}
		for _, hit := range hits {
			text := texts[hit.Key]
			times := float64(strings.Count(strings.Join(text, " "), "the"))
			want := math.Log(1+(all-having+0.5)/(having+0.5)) * times / (times + 1.2*(0.25+0.75*float64(len(text))*all/length))
			if math.Abs(hit.Score-want) > 1e-9 {
				rt.Fatalf("%v scored %v, not %v", text, hit.Score, want)
			}
		}
	})
}

func TestFusionFavoursAgreementAndClearWinners(t *testing.T) {
	byMeaning := Evidence[string]{[]Match[string]{{"c", 0.5}, {"both", 0.4}, {"none", 0}}, 0.5}
	narrow := Evidence[string]{[]Match[string]{{"a", 10}, {"both", 9}}, 1}
	servetest.Equal(t, keysOf(Fuse(narrow, byMeaning)), []string{"both", "a", "c", "none"})
	wide := Evidence[string]{[]Match[string]{{"a", 10}, {"both", 2}}, 1}
	servetest.Equal(t, keysOf(Fuse(wide, byMeaning)), []string{"a", "both", "c", "none"})
}

func TestRankingLinksNoBleve(t *testing.T) {
	packages, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()
	servetest.Must(t, err)
	servetest.Lacks(t, string(packages), "blevesearch/bleve")
}

func termsOf(query []words.Word) (terms []Term) {
	var stemmer words.Stemmer
	for _, w := range query {
		terms = append(terms, Term{stemmer.Stem(w): 1})
	}
	return terms
}

func keysOf(matches []Match[string]) (keys []string) {
	for _, m := range matches {
		keys = append(keys, m.Key)
	}
	return keys
}
