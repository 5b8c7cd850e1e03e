package finder

import (
	_ "embed"
	"path"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/search/words"
)

//go:embed thesaurus.txt
var thesaurusText string

//go:embed hints.txt
var hintsText string

// readHints maps a server's name, or an Entry's Origin, to further words for it.
func readHints() map[string]string {
	hints := map[string]string{}
	for line := range strings.Lines(hintsText) {
		if origin, hint, ok := strings.Cut(line, ":"); ok && !strings.HasPrefix(line, "#") {
			hints[origin] = hint
		}
	}
	return hints
}

// thesaurus maps each stem to those that it may stand for.
func thesaurus(stemmer *words.Stemmer) map[string][]string {
	stems := func(text string) (all []string) {
		for word := range strings.FieldsSeq(text) {
			all = append(all, stemmer.Stem(words.Word{Form: word}))
		}
		return all
	}
	related := map[string][]string{}
	for line := range strings.Lines(thesaurusText) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		asked, meant, oneWay := strings.Cut(line, ">")
		if !oneWay {
			meant = asked
		}
		for _, stem := range stems(asked) {
			related[stem] = append(related[stem], stems(meant)...)
		}
	}
	return related
}

// shape names the kind of thing that a word is by its look, as the thesaurus does.
func shape(word string) string {
	switch extension := path.Ext(word); {
	case strings.Contains(word, "://"),
		strings.HasPrefix(word, "www."),
		slices.Contains([]string{".com", ".org", ".net", ".io"}, extension):
		return "url"
	case strings.HasPrefix(word, "@"):
		return "handle"
	case slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".webp"}, extension):
		return "png"
	case strings.Contains(word, "/") || len(extension) > 1 && len(extension) < 6 && extension[1] >= 'a':
		return "filename"
	}
	return ""
}
