package bleveindex

import (
	"github.com/blevesearch/bleve/v2/index/scorch"
)

// Postings calls visit for each document of a segment that has a term in a field, with how
// often, while that returns true. A segment's document numbers, unlike a snapshot's, never change.
func Postings(part *scorch.SegmentSnapshot, field, term string, visit func(number uint64, times int) bool) error {
	dictionary, err := part.Segment().Dictionary(field)
	if err != nil {
		return err
	}
	list, err := dictionary.PostingsList([]byte(term), part.Deleted(), nil)
	if err != nil {
		return err
	}
	for all := list.Iterator(true, false, false, nil); ; {
		posting, err := all.Next()
		if err != nil || posting == nil || !visit(posting.Number(), int(posting.Frequency())) {
			return err
		}
	}
}
