package state

import (
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/testing/pgtest"
	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestFiles(t *testing.T) {
	folder := t.TempDir()
	testSharedStore(t, InFolder(folder), InFolder(folder))
}

func TestPostgreSQL(t *testing.T) {
	url := settings.Secret(pgtest.Start(t).URL(t))
	testSharedStore(t, InDatabase("URL", url), InDatabase("URL", url))
}

func testSharedStore(t *testing.T, one, other Store) {
	defer one.Close()
	defer other.Close()
	var writers sync.WaitGroup
	for _, store := range []Store{one, other, one, other} {
		writers.Go(func() {
			for range 10 {
				err := Table[int]{Store: store, Kind: "counts", Lifetime: time.Hour}.Update(t.Context(), "a", func(old *int) (*int, error) {
					if old == nil {
						return new(1), nil
					}
					return new(*old + 1), nil
				})
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	counts := Table[int]{Store: one, Kind: "counts", Lifetime: time.Hour}
	refusal := errors.New("no")
	servetest.Equal(t, errors.Is(counts.Update(t.Context(), "a", func(*int) (*int, error) { return nil, refusal }), refusal), true)
	servetest.Must(t, Table[int]{Store: other, Kind: "counts", Lifetime: -time.Hour}.Put(t.Context(), "expired", 1))
	servetest.Must(t, Table[int]{Store: other, Kind: "others", Lifetime: time.Hour}.Put(t.Context(), "a", 2))
	servetest.Must(t, counts.Put(t.Context(), "deleted", 3))
	servetest.Must(t, counts.Delete(t.Context(), "deleted"))
	all, err := counts.List(t.Context())
	servetest.Must(t, err)
	servetest.Equal(t, all, []int{40})
}
