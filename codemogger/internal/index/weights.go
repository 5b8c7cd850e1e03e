package index

// Unless they say otherwise, these constants were tuned on testdata/questions/tuning.tsv, as BenchmarkQuality measures it.

// What a mention is worth, beside one in the code.
const (
	nameWeight    = 2.5
	ownerWeight   = 1.0
	pathWeight    = 1.0
	docWeight     = 1.0
	summaryWeight = 1.5 // in the comment's first sentence, on top of docWeight
)

// BM25's k1 and b, and the lengths in words that count as ordinary.
const (
	saturation       = 1.2
	docLengthEffect  = 0.4
	codeLengthEffect = 0.6
	usualDoc         = 30
	usualCode        = 80
	fileSaturation   = 2.0
	fileLengthEffect = 0.6
)

// What another term is worth in place of a word.
const (
	shortWeight  = 0.7 // an abbreviation
	akinWeight   = 0.7 // a synonym, in a name
	prefixWeight = 0.5 // a start or a continuation of the word, in a name
	joinedWeight = 0.3 // two neighbours as one identifier, on top of each alone
)

// What is added to a chunk's own score.
const (
	// fileWeight is the share of its file's score: the right function is in a file about the subject.
	fileWeight    = 0.4
	fileNameBonus = 0.8
	folderBonus   = 0.4
	// namedBonus is for a name that consists of the query's words.
	namedBonus = 0.3
	// mentionedBonus is for defining a name that a longer question mentions.
	mentionedBonus = 0.5
)

// A chunk of smallSize words loses half of smallEffect: a stub matches easily, and is seldom the answer.
const (
	smallEffect = 0.3
	smallSize   = 20
)

// repeatFactor lowers each further hit in a file, so that one file does not fill the list.
const repeatFactor = 0.85

// How the model's verdict joins that of the words. These were tuned on the queries from semble's benchmark that
// docs/performance.md names, as BenchmarkFiles measures them.
const (
	// meaningDepth is how many chunks can match by their meaning.
	meaningDepth = 200
	// meaningWeight is what the nearest chunk gets, where the best by its words gets 1.
	meaningWeight = 0.2
	// fileMeaningWeight is what each chunk gets in the file that is nearest as a whole.
	fileMeaningWeight = 0.4
	// fusedRepeatFactor replaces repeatFactor, because that credit brings up all the chunks of a file together.
	fusedRepeatFactor = 0.6
	// EmbeddedTokens is how much of a chunk the built-in model reads. It bounds the time, and was not tuned.
	EmbeddedTokens = 48
)
