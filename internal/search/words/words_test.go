package words

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func stems(all []Word) (terms []string) {
	var s Stemmer
	for _, w := range all {
		terms = append(terms, s.Stem(w))
	}
	return terms
}

func TestSplit(t *testing.T) {
	for text, want := range map[string]string{
		"Ann's URLs went":  "ann url go",
		"(getUserID)":      "getuserid get user id",
		"don’t re-run":     "don't re run re-run",
		"Go言語":             "go 言 語 言語",
		"ΟΔΌΣ Łódź":        "οδοσ lodz",
		"became, written.": "becom write",
	} {
		servetest.Equal(t, strings.Join(stems(Split(text)), " "), want)
	}
}

func TestAnAttachedArticleHidesNoWord(t *testing.T) {
	for word, forms := range map[string]string{
		"كتاب": "الكتاب والكتاب بالكتاب للكتاب الْكِتَاب", "ألعاب": "الألعاب",
		"בית": "הבית והבית בבית מהבית שבבית הַבַּיִת", "ים": "הים", "הורים": "ההורים",
	} {
		for form := range strings.FieldsSeq(forms) {
			if bare := stems(Split(word))[0]; !slices.Contains(stems(Split(form)), bare) || !slices.Contains(stems(Query(form)), bare) {
				t.Errorf("%s and %s do not find each other", word, form)
			}
		}
	}
}

func TestSpellingsOfOneTextAgree(t *testing.T) {
	servetest.Property(t, func(rt *rapid.T) {
		text := rapid.StringMatching(`[a-eéüñж東京が한 .+_'-]{0,20}`).Draw(rt, "text")
		want := stems(Split(text))
		for _, other := range []string{norm.NFD.String(text), "\t" + text + "\r\n", strings.ToUpper(text)} {
			if got := stems(Split(other)); !slices.Equal(got, want) {
				rt.Fatalf("%q gives %q, but %q gives %q", text, want, other, got)
			}
		}
	})
}

func FuzzQuery(f *testing.F) {
	f.Add("What is parseHTTPReply's 東京 c++ \xff?")
	f.Fuzz(func(t *testing.T, text string) {
		indexed := stems(Split(text))
		for _, term := range stems(Query(text)) {
			if !slices.Contains(indexed, term) {
				t.Fatalf("%q would not find itself by %q", text, term)
			}
		}
	})
}
