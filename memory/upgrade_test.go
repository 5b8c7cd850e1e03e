package main

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/blevesearch/bleve/v2"

	"github.com/mcps/mcps/internal/testing/servetest"
)

// older writes an index that holds its entries itself, and leaves it open.
func older(t *testing.T) (string, bleve.Index) {
	folder := newFolder(t)
	index, err := bleve.New(folder, bleve.NewIndexMapping())
	servetest.Must(t, err)
	for i, name := range []string{"Drinks", "2024-03-01", "Gone"} {
		entry := map[string]any{"name": name, "content": "coffee <☕>", "created_at": time.Date(2024, 1, 2, 3, 4, 5, 0, time.UTC)}
		servetest.Must(t, index.Index(fmt.Sprint(9+i), entry))
	}
	servetest.Must(t, index.Delete("11"))
	return folder, index
}

func TestAnOlderIndexIsUpgradedOnce(t *testing.T) {
	folder, index := older(t)
	start(t, folder).Fail("list_memory", nil, "older memory server", "stop it")
	servetest.Must(t, index.Close())
	var racers sync.WaitGroup
	for range 4 {
		c := start(t, folder)
		racers.Go(func() { servetest.Equal(t, listed(c), []string{"Drinks", "2024-03-01"}) })
	}
	racers.Wait()
	c := start(t, folder)
	servetest.Contains(t, c.OK("search_memory", args{"query": "drink"}),
		`{"id":"9","name":"Drinks","content":"coffee <☕>","created_at":"2024-01-02T03:04:05Z"}`)
	c.OK("remove_memory", args{"id": "9"})

	// As if the upgrade had been killed between its two moves.
	backup := filepath.Join(folder, "backup")
	servetest.Must(t, os.Rename(filepath.Join(backup, "store"), filepath.Join(folder, "store")))
	servetest.Equal(t, listed(start(t, folder)), []string{"2024-03-01"})
	kept, err := bleve.Open(backup)
	servetest.Must(t, err)
	defer kept.Close()
	count, _ := kept.DocCount()
	servetest.Equal(t, count, 2)
}

func TestADamagedOlderIndexIsNamedAndLeftAlone(t *testing.T) {
	for name, damage := range map[string]struct {
		pattern string
		edit    func(string) string
	}{
		"cut segments":   {"*.zap", func(s string) string { return s[:len(s)/2] }},
		"a changed byte": {"*.zap", func(s string) string { return s[:9] + string([]byte{^s[9]}) + s[10:] }},
		"an empty root":  {"root.bolt", func(string) string { return "" }},
		"a cut root":     {"root.bolt", func(s string) string { return s[:9000] }},
	} {
		t.Run(name, func(t *testing.T) {
			folder, index := older(t)
			servetest.Must(t, index.Close())
			files, _ := filepath.Glob(filepath.Join(folder, "store", damage.pattern))
			for _, file := range files {
				write(t, file, damage.edit(read(t, file)))
			}
			before := read(t, files[0])
			start(t, folder).Fail("add_memory", args{"name": "a", "content": "b"}, "memory.bleve is damaged")
			servetest.Equal(t, read(t, files[0]) == before, true)
			_, err := os.Stat(journalIn(folder))
			servetest.Equal(t, os.IsNotExist(err), true)
		})
	}
}

func TestAnOlderIndexCopiedIntoAStoreIsMerged(t *testing.T) {
	source, index := older(t)
	servetest.Must(t, index.Close())
	folder := newFolder(t)
	c := start(t, folder)
	add(c, "New", "tea")
	servetest.Must(t, os.CopyFS(folder, os.DirFS(source)))
	servetest.Equal(t, listed(c), []string{"Drinks", "2024-03-01", "New"})
}
