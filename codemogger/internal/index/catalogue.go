package index

import (
	"cmp"
	"crypto/rand"
	"encoding/binary"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/blevesearch/bleve/v2/index/scorch"
	bleve "github.com/blevesearch/bleve_index_api"
	"github.com/cespare/xxhash/v2"

	"github.com/mcps/mcps/codemogger/internal/chunk"
	"github.com/mcps/mcps/codemogger/internal/source"
	"github.com/mcps/mcps/internal/search/bleveindex"
)

const stateKey = "state"

// A Root is a folder that has been indexed.
type Root struct {
	Path     string
	Finished bool
	// Effort is about how many bytes it takes to look it over.
	Effort int
}

// A file is the record of one that is indexed. It is replaced, never changed.
type file struct {
	Path, Root string
	Hash       uint64

	pieces []piece
	role   source.Role
	length int
	number int // among the catalogue's files
}

// A piece is what the ranking knows of a chunk beside its terms.
type piece struct {
	Text      int64 // a hash of what is embedded
	Doc, Code uint16
	NameWords uint8
	Sort      sort
}

// A ref names one chunk of a file.
type ref struct {
	file    *file
	ordinal int
}

func (f *file) id() uint64 { return xxhash.Sum64String(f.Path) }

// relative returns the path from the root, with slashes.
func (f *file) relative() string {
	return strings.TrimPrefix(filepath.ToSlash(strings.TrimPrefix(f.Path, f.Root)), "/")
}

func (f *file) derive(language *chunk.Language) {
	f.role = source.RoleOf(f.relative(), language.Prose)
	for _, p := range f.pieces {
		f.length += int(p.Doc) + int(p.Code)
	}
}

// documentID names a chunk by its ordinal, or the file's record by recordOrdinal.
func (f *file) documentID(ordinal int) string {
	return string(binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint64(nil, f.id()), uint32(ordinal)))
}

const recordOrdinal = 1<<31 - 1

// state is saved with every batch.
type state struct {
	Stamp string // new each time
	Roots []Root
}

// A catalogue is what the index holds, but for the terms.
type catalogue struct {
	state
	files          map[uint64]*file
	numbered       int
	chunks, length int
	// refs is by segment, then document, and filled as needed.
	refs map[uint64][]ref
}

func newCatalogue() *catalogue { return &catalogue{files: map[uint64]*file{}} }

// load reads the catalogue of an index, unless known is still true of it.
func load(s *bleveindex.Session, known *catalogue, languages chunk.Languages) (*catalogue, error) {
	c := newCatalogue()
	err := s.Read(func(snapshot *scorch.IndexSnapshot) error {
		stored, err := snapshot.GetInternal([]byte(stateKey))
		if stored == nil {
			return err
		}
		if err := json.Unmarshal(stored, &c.state); err != nil {
			return err
		}
		if known != nil && known.Stamp == c.Stamp {
			c = known
			known.refs = nil
			return nil
		}
		for _, part := range snapshot.Segments() {
			var unread error
			err := bleveindex.Postings(part, nameField, recordTerm, func(number uint64, _ int) bool {
				var f *file
				f, unread = readRecord(part, number)
				if unread == nil {
					f.derive(languages.Of(f.Path))
					c.add(f)
				}
				return unread == nil
			})
			err = cmp.Or(err, unread)
			if err != nil {
				return err
			}
		}
		return nil
	})
	return c, err
}

func (c *catalogue) add(f *file) {
	c.files[f.id()] = f
	f.number = c.numbered
	c.numbered++
	c.chunks += len(f.pieces)
	c.length += f.length
}

// A change is a set of files to put in the index or take out, and the new state of their root.
type change struct {
	root       Root
	forgetRoot bool
	put        []analysis
	remove     []*file
}

func (c *catalogue) apply(s *bleveindex.Session, ch change) error {
	batch := bleve.NewBatch()
	gone := map[uint64]*file{}
	drop := func(f *file) {
		if old := c.files[f.id()]; old != nil {
			gone[f.id()] = old
			batch.Delete(old.documentID(recordOrdinal))
			for ordinal := range old.pieces {
				batch.Delete(old.documentID(ordinal))
			}
		}
	}
	for _, f := range ch.remove {
		drop(f)
	}
	for _, a := range ch.put {
		drop(a.file)
		a.addTo(batch)
	}
	next := state{Stamp: rand.Text(), Roots: slices.DeleteFunc(slices.Clone(c.Roots), func(r Root) bool { return r.Path == ch.root.Path })}
	if !ch.forgetRoot {
		next.Roots = append(next.Roots, ch.root)
	}
	if len(batch.IndexOps) == 0 && len(next.Roots) == len(c.Roots) && slices.Contains(c.Roots, ch.root) {
		return nil
	}
	encoded, _ := json.Marshal(next) // it has only strings and numbers
	batch.SetInternal([]byte(stateKey), encoded)
	if err := s.Apply(batch); err != nil {
		return err
	}
	c.state = next
	for id, old := range gone {
		delete(c.files, id)
		c.chunks -= len(old.pieces)
		c.length -= old.length
	}
	for _, a := range ch.put {
		c.add(a.file)
	}
	return nil
}

// track makes room for the refs of new segments, and forgets those that were merged away.
func (c *catalogue) track(snapshot *scorch.IndexSnapshot) {
	current := map[uint64][]ref{}
	for _, part := range snapshot.Segments() {
		current[part.Id()] = c.refs[part.Id()]
		if current[part.Id()] == nil {
			current[part.Id()] = make([]ref, part.FullSize())
		}
	}
	c.refs = current
}

// find returns the chunk that a document is.
func (c *catalogue) find(part *scorch.SegmentSnapshot, number uint64) (ref, error) {
	id, err := part.DocID(number)
	if err != nil {
		return ref{}, err
	}
	return ref{c.files[binary.BigEndian.Uint64(id)], int(binary.BigEndian.Uint32(id[8:]))}, nil
}
