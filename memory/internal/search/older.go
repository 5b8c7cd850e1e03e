package search

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/blevesearch/bleve/v2/index/scorch"
	index "github.com/blevesearch/bleve_index_api"
	bolt "go.etcd.io/bbolt/errors"

	"github.com/mcps/mcps/internal/search/bleveindex"
	"github.com/mcps/mcps/memory/internal/journal"
)

// ErrInUse means that another program has an older index open.
var ErrInUse = bolt.ErrTimeout

// ReadOlder returns, oldest first, the entries of a bleve index that stores them
// itself. folder is the index's "store" folder, which is not changed.
func ReadOlder(folder string) (records []journal.Record, err error) {
	if info, err := os.Stat(filepath.Join(folder, "root.bolt")); err != nil || info.Size() == 0 {
		return nil, errors.New("store/root.bolt is missing or empty")
	}
	e, err := bleveindex.Open(folder, true)
	if err != nil {
		return nil, err
	}
	defer e.Close()
	if epochs, err := e.RootBoltSnapshotEpochs(); err != nil || len(epochs) == 0 {
		return nil, cmp.Or(err, errors.New("store/root.bolt is empty"))
	}
	if err := e.CheckLatest(); err != nil {
		return nil, err
	}
	err = e.Read(func(snapshot *scorch.IndexSnapshot) error {
		for _, s := range snapshot.Segments() {
			for _, number := range s.DocNumbersLive().ToArray() {
				id, err := s.DocID(uint64(number))
				if err != nil {
					return err
				}
				doc, err := snapshot.Document(string(id))
				if err != nil {
					return err
				}
				records = append(records, journal.Record{Entry: storedEntry(doc)})
			}
		}
		return nil
	})
	// The ids are times, in decimal.
	slices.SortFunc(records, func(a, b journal.Record) int {
		return cmp.Or(cmp.Compare(len(a.ID), len(b.ID)), cmp.Compare(a.ID, b.ID))
	})
	return records, err
}

func storedEntry(doc index.Document) journal.Entry {
	fields := map[string]string{}
	doc.VisitFields(func(f index.Field) {
		fields[f.Name()] = string(f.Value())
		if date, ok := f.(index.DateTimeField); ok {
			// bleve takes any text that looks like a date for one, and keeps its layout.
			at, layout, _ := date.DateTime()
			if f.Name() == "created_at" || layout == "" {
				layout = time.RFC3339Nano
			}
			fields[f.Name()] = at.Format(layout)
		}
	})
	return journal.Entry{ID: doc.ID(), Name: fields["name"], Content: fields["content"], CreatedAt: fields["created_at"]}
}
