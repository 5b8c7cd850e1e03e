package journal

import (
	"maps"
	"os"
	"path/filepath"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func contents(t *testing.T, j Journal) (map[string]string, error) {
	all := map[string]string{}
	return all, j.View(t.Context(), func(c *Catalogue) error {
		for _, slot := range c.Slots {
			if !slot.Removed {
				e, err := c.Read(slot)
				servetest.Must(t, err)
				all[e.ID] = e.Content
			}
		}
		return nil
	})
}

func put(t *testing.T, j Journal, r Record) error {
	return j.Update(t.Context(), func(*Catalogue) ([]Record, error) { return []Record{r}, nil })
}

func TestSharersAgreeWithAMap(t *testing.T) {
	servetest.Property(t, func(rt *rapid.T) {
		path, want := filepath.Join(t.TempDir(), "j"), map[string]string{}
		sharer := rapid.SampledFrom([]Journal{InFile(path), InFile(path)})
		for range 6 {
			entry := Entry{ID: rapid.StringMatching(`[abc]`).Draw(rt, "id"), Content: rapid.String().Draw(rt, "content")}
			r := Record{Removed: rapid.Bool().Draw(rt, "removed"), Entry: entry}
			servetest.Must(t, put(t, sharer.Draw(rt, "writer"), r))
			want[r.ID] = r.Content
			if r.Removed {
				delete(want, r.ID)
			}
			if rapid.IntRange(0, 3).Draw(rt, "compact") == 0 {
				servetest.Must(t, sharer.Draw(rt, "compacter").Compact(t.Context()))
			}
			if got, err := contents(t, sharer.Draw(rt, "reader")); err != nil || !maps.Equal(got, want) {
				rt.Fatalf("got %q and %v, want %q", got, err, want)
			}
		}
	})
}

func FuzzWhatOpensCanBeAddedTo(f *testing.F) {
	const first = `{"format":"mcps-memory","version":1}`
	for _, seed := range []string{first, first + "\n" + `{"rev":1,"id":"a"}`, first + "\n" + `{"rev":1,"i`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		path := filepath.Join(t.TempDir(), "j")
		servetest.Must(t, os.WriteFile(path, data, 0o600))
		want, err := contents(t, InFile(path))
		if err != nil {
			return
		}
		servetest.Must(t, put(t, InFile(path), Record{Entry: Entry{ID: "new", Content: "text"}}))
		want["new"] = "text"
		got, err := contents(t, InFile(path))
		servetest.Must(t, err)
		servetest.Equal(t, got, want)
	})
}
