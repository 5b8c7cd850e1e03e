package index

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"

	"github.com/blevesearch/bleve/v2/document"
	"github.com/blevesearch/bleve/v2/index/scorch"
	bleve "github.com/blevesearch/bleve_index_api"
)

// The fields of a document. The number that goes with a term is not a plain count:
// it says where in the chunk the term is, so that one posting serves for all places.
const (
	nameField = "name" // with a set of inName and the flags after it
	textField = "text" // with inSummary, then the times in the comment, then those in the code

	headField   = "head" // stored: a chunk's Head
	pathField   = "path" // stored in a record, like the next three
	rootField   = "root"
	hashField   = "hash"
	piecesField = "pieces"
)

const (
	inName = 1 << iota
	inOwner
	inFileName
	inFolder
)

const (
	inSummary = 1 // in the comment's first sentence

	docShift, maxDoc   = 1, 3
	codeShift, maxCode = 3, 15
)

// These terms of nameField start as no word can.
const (
	recordTerm  = " "
	symbolMark  = "=" // before a name without case or underscores
	spelledMark = "!" // before a name as it is written
	memberMark  = "." // before the name of a member, as it is written
)

// A Head is what is stored of a chunk. Its text is read from the file.
type Head struct {
	Kind, Title      string
	Start, Line, End int
	// Unparsed is set if its file was not parsed whole, so that a definition in it may have been missed.
	Unparsed bool `json:",omitempty"`
}

// A posting is a term and its number.
type posting struct {
	term  string
	value int
}

// An analysis is a file made ready for the index. It is much smaller than its documents.
type analysis struct {
	file     *file
	chunks   []analysedChunk
	postings int
}

type analysedChunk struct {
	head       []byte
	name, text []posting
}

func (a analysis) addTo(batch *bleve.Batch) {
	stored := func(name string, value []byte) document.Field {
		return document.NewTextFieldWithIndexingOptions(name, nil, value, bleve.StoreField)
	}
	add := func(ordinal int, fields ...document.Field) {
		doc := document.NewDocument(a.file.documentID(ordinal))
		doc.Fields = fields
		batch.Update(doc)
	}
	pieces, _ := binary.Append(nil, binary.BigEndian, a.file.pieces) // they have a fixed size
	add(recordOrdinal, newTermField(nameField, []posting{{recordTerm, 1}}), stored(piecesField, pieces),
		stored(pathField, []byte(a.file.Path)), stored(rootField, []byte(a.file.Root)),
		stored(hashField, binary.BigEndian.AppendUint64(nil, a.file.Hash)))
	for ordinal, c := range a.chunks {
		add(ordinal, newTermField(nameField, c.name), newTermField(textField, c.text), stored(headField, c.head))
	}
}

func readRecord(part *scorch.SegmentSnapshot, number uint64) (*file, error) {
	var unread error
	f := &file{}
	err := part.VisitDocument(number, func(field string, _ byte, value []byte, _ []uint64) bool {
		switch field {
		case pathField:
			f.Path = string(value)
		case rootField:
			f.Root = string(value)
		case hashField:
			f.Hash = binary.BigEndian.Uint64(value)
		case piecesField:
			f.pieces = make([]piece, len(value)/binary.Size(piece{}))
			_, unread = binary.Decode(value, binary.BigEndian, f.pieces)
		}
		return true
	})
	return f, cmp.Or(err, unread)
}

func readHead(snapshot *scorch.IndexSnapshot, r ref) (head Head, err error) {
	doc, err := snapshot.Document(r.file.documentID(r.ordinal))
	if err != nil || doc == nil {
		return head, cmp.Or(err, fmt.Errorf("a chunk of %s is missing from the index", r.file.Path))
	}
	doc.VisitFields(func(field bleve.Field) {
		if field.Name() == headField {
			err = json.Unmarshal(field.Value(), &head)
		}
	})
	return head, err
}

// A termField is a field whose terms are known already.
type termField struct {
	*document.TextField
	postings []posting
	terms    bleve.TokenFrequencies
}

func newTermField(name string, postings []posting) *termField {
	return &termField{TextField: document.NewTextFieldWithIndexingOptions(name, nil, nil, bleve.IndexField), postings: postings}
}

func (f *termField) Analyze() {
	f.terms = make(bleve.TokenFrequencies, len(f.postings))
	values := make([]bleve.TokenFreq, len(f.postings))
	for i, p := range f.postings {
		values[i].SetFrequency(p.value)
		f.terms[p.term] = &values[i]
	}
}

func (f *termField) AnalyzedLength() int                              { return 1 }
func (f *termField) AnalyzedTokenFrequencies() bleve.TokenFrequencies { return f.terms }
