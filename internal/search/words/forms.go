package words

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/russian"
)

// common are the English words that say little about a text's subject.
const common = `a about after all also am an and any are aren't as at be because been before being both but by can can't ` +
	`could couldn't did didn't do does doesn't doing don't during each for from had hadn't has hasn't have haven't ` +
	`having he her here hers herself him himself his how i i'd i'll i'm i've if in into is isn't it its itself me ` +
	`more most my myself no nor not of on or other our ours she should so some such than that the their theirs them` +
	` themselves then there these they they're they've this those to too us very was wasn't we we'll we're we've ` +
	`were what when where which while who whom whose why will with won't would wouldn't you you'd you'll you're ` +
	`you've your yours`

// commonSet is made on first use, so that it costs a server's start nothing.
var commonSet = sync.OnceValue(func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(common) {
		set[word] = true
	}
	return set
})

// IsCommon reports whether a word, in lower case, is one of those that Query leaves out.
func IsCommon(form string) bool { return commonSet()[form] }

// irregular lists English forms that no rule derives, each after its base and before a
// full stop. Forms that are mostly other words (left, rose, bit) are not here.
const irregular = `become became .begin began begun .bend bent .blow blew blown .break broke broken .bring brought .build built ` +
	`.buy bought .catch caught .child children .choose chose chosen .come came .deal dealt .dig dug .draw drew ` +
	`drawn .drink drank drunk .drive drove driven .eat ate eaten .fall fell fallen .feed fed .feel felt .fight ` +
	`fought .find found .fly flew flown .foot feet .forget forgot forgotten .freeze froze frozen .get got gotten ` +
	`.give gave given .go went gone goes .grow grew grown .hang hung .hear heard .hide hid hidden .hold held .index` +
	` indices .keep kept .knife knives .know knew known .lead led .learn learnt .lend lent .lose lost .make made ` +
	`.man men .mean meant .meet met .mouse mice .pay paid .person people .ride rode ridden .ring rang rung .run ran` +
	` .say said .see saw seen .seek sought .sell sold .send sent .shake shook shaken .shoot shot .show shown .sing ` +
	`sang sung .sit sat .sleep slept .speak spoke spoken .spend spent .stand stood .steal stole stolen .stick stuck` +
	` .swim swam swum .take took taken .teach taught .tell told .think thought .throw threw thrown .tooth teeth ` +
	`.understand understood .wake woke woken .wear wore worn .wife wives .win won .woman women .write wrote written` +
	` `

// A Stemmer finds what the forms of a word have in common. It is for one goroutine.
type Stemmer struct{ known map[string]string }

// Stem returns the term under which all the forms of w are indexed.
func (s *Stemmer) Stem(w Word) string {
	if w.Kind != Plain {
		return w.Form
	}
	if s.known == nil {
		s.known = map[string]string{}
	}
	term, ok := s.known[w.Form]
	if !ok {
		term = stem(w.Form)
		s.known[w.Form] = term
	}
	return term
}

func stem(form string) string {
	if bare := withoutArabicArticle(form); bare != form {
		return bare
	}
	if at := strings.Index(irregular, " "+form+" "); at >= 0 {
		form, _, _ = strings.Cut(irregular[strings.LastIndexByte(irregular[:at], '.')+1:], " ")
	}
	env := snowballstem.NewEnv(form)
	if strings.ContainsFunc(form, func(r rune) bool { return unicode.Is(unicode.Cyrillic, r) }) {
		russian.Stem(env)
	} else {
		english.Stem(env)
	}
	return env.Current()
}

// Query returns the words of a query that are worth searching for, each once. Common
// words count if there are no others, or if they are in capitals, as in "plan A" or "IT".
func Query(text string) []Word {
	var significant, plain []Word
	seen := map[string]bool{}
	allCapitals := text == strings.ToUpper(text)
	for i, w := range Split(text) {
		capitals := !allCapitals && w.Text == strings.ToUpper(w.Text) && w.Text != "I" && (i > 0 || len(w.Text) > 1)
		switch {
		case seen[w.Form]:
		case IsCommon(w.Form) && !capitals:
			plain = append(plain, w)
		default:
			significant = append(significant, w)
			seen[w.Form] = true
		}
	}
	if len(significant) == 0 {
		return plain
	}
	return significant
}

// FirstMatch returns the place in characters of the first word of the query that a text has as written, or 0.
func FirstMatch(text, query string) int {
	text = strings.ToLower(text)
	for _, w := range Query(query) {
		if before, _, found := strings.Cut(text, strings.ToLower(w.Text)); found && w.Kind != Character {
			return utf8.RuneCountInString(before)
		}
	}
	return 0
}
