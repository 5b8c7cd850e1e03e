package search

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/blevesearch/bleve/v2/analysis"
	"github.com/blevesearch/bleve/v2/document"
	"github.com/blevesearch/bleve/v2/index/scorch"
	index "github.com/blevesearch/bleve_index_api"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/search/bleveindex"
	"github.com/mcps/mcps/internal/search/words"
	"github.com/mcps/mcps/memory/internal/journal"
)

// The fields of a document.
const (
	nameField = "name" // stems
	textField = "text" // stems of the content and tags
	formField = "form" // plain words unstemmed, among which a typo is looked up
)

const (
	// layout changes whenever the same text would be indexed differently, or the mark changes its meaning.
	layout     = 3
	markKey    = "mark"
	batchBytes = 1 << 20
)

// A mark says how far the index has followed the journal, and what that held then. It is saved with each batch.
type mark struct {
	Layout int
	Rev    int64
	Digest uint64
}

// catchUp indexes what has changed since the mark.
func (s *session) catchUp(ctx context.Context, c *journal.Catalogue) error {
	if s.catalogue != c {
		s.catalogue = c
		s.slots = nil // they point into the old catalogue
	}
	at := mark{Layout: layout}
	err := s.Read(func(snapshot *scorch.IndexSnapshot) error {
		stored, err := snapshot.GetInternal([]byte(markKey))
		if stored == nil {
			return err
		}
		return json.Unmarshal(stored, &at)
	})
	if err != nil {
		return err
	}
	if at.Layout != layout || at.Digest != c.DigestAt(at.Rev) {
		return errors.New("the journal has been edited, restored or compacted, or another release made the index")
	}
	return s.follow(ctx, c, c.ChangedAfter(at.Rev), at)
}

// follow indexes the changed entries in batches, each of which moves the mark on.
func (s *session) follow(ctx context.Context, c *journal.Catalogue, changed []*journal.Slot, at mark) error {
	var stemmer words.Stemmer
	batch := index.NewBatch()
	size := 0
	for i, slot := range changed {
		if slot.Removed {
			batch.Delete(documentID(slot.Key))
		} else {
			entry, err := c.Read(slot)
			if err != nil {
				return err
			}
			batch.Update(newDocument(slot.Key, entry, &stemmer))
		}
		size += slot.Length + len(slot.Name)
		if size < batchBytes && i < len(changed)-1 {
			continue
		}
		at.Rev = slot.Rev
		at.Digest = c.DigestAt(slot.Rev)
		encoded, _ := json.Marshal(at)
		batch.SetInternal([]byte(markKey), encoded)
		if err := s.Apply(batch); err != nil {
			return err
		}
		batch = index.NewBatch()
		size = 0
		if len(changed) > 1000 {
			tool.Progress(ctx, float64(i+1), float64(len(changed)), "indexing")
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
	return nil
}

// No environment variable, and so no namespace, can hold a NUL.
func documentID(key journal.Key) string { return key.Namespace + "\x00" + key.ID }

func keyOf(documentID []byte) journal.Key {
	namespace, id, _ := strings.Cut(string(documentID), "\x00")
	return journal.Key{Namespace: namespace, ID: id}
}

// terms is an analyzer whose work has been done already.
type terms analysis.TokenStream

func (t terms) Analyze([]byte) analysis.TokenStream { return analysis.TokenStream(t) }

func newDocument(key journal.Key, entry journal.Entry, stemmer *words.Stemmer) index.Document {
	var forms terms
	stems := func(text string) (all terms) {
		for _, w := range words.Split(text) {
			all = append(all, &analysis.Token{Term: []byte(stemmer.Stem(w))})
			if w.Kind == words.Plain {
				forms = append(forms, &analysis.Token{Term: []byte(w.Form)})
			}
		}
		return all
	}
	name := stems(entry.Name)
	text := stems(entry.Content + " " + strings.Join(entry.Tags, " "))
	doc := document.NewDocument(documentID(key))
	doc.AddField(document.NewTextFieldCustom(nameField, nil, nil, index.IndexField, name))
	doc.AddField(document.NewTextFieldCustom(textField, nil, nil, index.IndexField, text))
	doc.AddField(document.NewTextFieldCustom(formField, nil, nil, index.IndexField, forms))
	return doc
}

// postings calls visit for each entry that has a term in a field, with how often, while that returns true.
// Each document is looked up in the catalogue only once.
func (s *session) postings(snapshot *scorch.IndexSnapshot, field, term string, visit func(*journal.Slot, int) bool) error {
	for _, part := range snapshot.Segments() {
		var idErr error
		slots := s.slots[part.Id()]
		more := true
		err := bleveindex.Postings(part, field, term, func(number uint64, times int) bool {
			if slots[number] == nil {
				id, err := part.DocID(number)
				if err != nil {
					idErr = err
					return false
				}
				slots[number] = s.catalogue.Find(keyOf(id))
			}
			if slot := slots[number]; slot != nil {
				more = visit(slot, times)
			}
			return more
		})
		if err := cmp.Or(err, idErr); err != nil || !more {
			return err
		}
	}
	return nil
}

// track makes room for the slots of new segments, and forgets those that were merged away.
func (s *session) track(snapshot *scorch.IndexSnapshot) {
	current := map[uint64][]*journal.Slot{}
	for _, part := range snapshot.Segments() {
		slots := s.slots[part.Id()]
		if slots == nil {
			slots = make([]*journal.Slot, part.FullSize())
		}
		current[part.Id()] = slots
	}
	s.slots = current
}
