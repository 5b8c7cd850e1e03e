package words

import (
	"strings"
	"unicode/utf8"
)

// withoutArabicArticle removes al-, and a conjunction or preposition that is joined to it. It goes on while it can,
// because a word may itself begin with those letters, and must come out the same with the article as without.
func withoutArabicArticle(form string) string {
	for _, prefix := range []string{"ال", "وال", "فال", "بال", "كال", "لل", "وبال", "ولل"} {
		if rest, found := strings.CutPrefix(form, prefix); found && utf8.RuneCountInString(rest) >= 2 {
			return withoutArabicArticle(rest)
		}
	}
	return form
}

// hebrewBases returns what a word would be without ha- and the particles that come before it or absorb it.
// Each is one letter that also begins ordinary words, so these are further readings, and the word itself stays.
func hebrewBases(form string) (bases []string) {
	for _, particles := range []string{"ו", "ש", "בכלמ", "ה"} {
		first, size := utf8.DecodeRuneInString(form)
		if !strings.ContainsRune(particles, first) {
			continue
		}
		form = form[size:]
		// Two letters are left of too many words, unless what went was the article.
		if letters := utf8.RuneCountInString(form); letters >= 3 || letters == 2 && first == 'ה' {
			bases = append(bases, form)
		}
	}
	return bases
}

func isHebrew(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	return first >= 'א' && first <= 'ת'
}
