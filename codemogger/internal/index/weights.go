package index

// What a mention is worth, beside one in the code.
const (
	nameWeight  = 2.5
	ownerWeight = 1.0
	pathWeight  = 0.8
	docWeight   = 1.5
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
	shortWeight  = 0.8 // an abbreviation
	akinWeight   = 0.5 // a synonym, in a name
	prefixWeight = 0.5 // a start or a continuation of the word, in a name
	joinedWeight = 0.4 // two neighbours as one identifier, on top of each alone
)

// What is added to a chunk's own score.
const (
	// fileWeight is the share of its file's score: the right function is in a file about the subject.
	fileWeight    = 0.4
	fileNameBonus = 0.6
	folderBonus   = 0.4
	// namedBonus is for a name that consists of the query's words.
	namedBonus = 0.3
	// mentionedBonus is for defining a name that a longer question mentions.
	mentionedBonus = 0.5
)

// repeatFactor lowers each further hit in a file, so that one file does not fill the list.
const repeatFactor = 0.85
