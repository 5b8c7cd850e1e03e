// Package index keeps the chunks of some folders in a bleve index, and searches them.
//
// A file is one document for its record and one for each chunk. They change in one
// batch, so an indexing that is cut short leaves every file whole or absent.
package index

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/mcps/mcps/codemogger/internal/chunk"
	"github.com/mcps/mcps/internal/search/bleveindex"
	"github.com/mcps/mcps/internal/search/embed"
	"github.com/mcps/mcps/internal/store/datadir"
	"github.com/mcps/mcps/internal/system/protect"
)

// layout names the index's folder. It changes when an older index cannot be read.
const layout = "v1"

// An Index is the store in one folder.
type Index struct {
	// Protected files are left out.
	Protected *protect.List
	Languages chunk.Languages
	// Vectors is nil without a model.
	Vectors *embed.Store[ref]

	// builtIn is false for an endpoint, which may be too slow to embed chunks during a search.
	builtIn bool

	folder string
	shared *bleveindex.Shared
	turns  sync.Map // by root, a channel that is full while that root is being updated

	// These are guarded by shared.
	engine    *bleveindex.Engine
	catalogue *catalogue
	scratch   scratch
}

// New returns the index in a folder. It touches nothing. embedder may be nil.
func New(folder string, embedder embed.Model) *Index {
	x := &Index{Languages: chunk.All(), folder: folder, shared: bleveindex.New(filepath.Join(folder, layout))}
	if embedder != nil {
		x.Vectors = embed.NewStore(folder, embedder, x.texts)
		_, isEndpoint := embedder.(*embed.Client)
		x.builtIn = !isEndpoint
	}
	return x
}

// Close gives up the index.
func (x *Index) Close() error {
	if x.Vectors != nil {
		x.Vectors.Close()
	}
	return x.shared.Close()
}

// Describe says what the index holds, for doctor.
func (x *Index) Describe(ctx context.Context) (string, error) {
	if err := datadir.CheckWritable(x.folder); err != nil {
		return "", err
	}
	roots, err := x.Roots(ctx)
	var paths []string
	for _, root := range roots {
		paths = append(paths, root.Path)
	}
	return fmt.Sprintf("%s, which holds %s", x.folder, cmp.Or(strings.Join(paths, ", "), "nothing yet")), err
}

// Roots returns the folders that have been indexed.
func (x *Index) Roots(ctx context.Context) (roots []Root, err error) {
	if _, err := os.Stat(x.folder); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	err = x.use(ctx, func(_ *bleveindex.Session, c *catalogue) error {
		roots = append(roots, c.Roots...)
		return nil
	})
	return roots, err
}

// create makes the folder, which hides itself from git in case it is in a repository.
func (x *Index) create() error {
	ignore := filepath.Join(x.folder, ".gitignore")
	if _, err := os.Stat(ignore); err == nil {
		return nil
	}
	if err := os.MkdirAll(x.folder, 0o700); err != nil {
		return x.unusable(err)
	}
	return x.unusable(os.WriteFile(ignore, []byte("*\n"), 0o600))
}

func (x *Index) unusable(cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("the index in %s cannot be used: %w; try again, or choose another place with --db or CODEMOGGER_DB", x.folder, cause)
}

// use calls work with the index and its catalogue.
func (x *Index) use(ctx context.Context, work func(*bleveindex.Session, *catalogue) error) error {
	var unstored error
	err := x.shared.Use(ctx, func(s *bleveindex.Session) error {
		if s.Engine != x.engine {
			var err error
			x.catalogue, err = load(s, x.catalogue, x.Languages)
			if err != nil {
				s.Empty()
				x.catalogue = newCatalogue()
			}
			x.engine = s.Engine
		}
		unstored = s.Unstored
		if unstored != nil {
			return x.unusable(unstored)
		}
		return work(s, x.catalogue)
	})
	if unstored != nil {
		x.shared.Close() // so that the next call tries again
	}
	return err
}
