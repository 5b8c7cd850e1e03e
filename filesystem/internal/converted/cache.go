// Package converted keeps the text of documents, so that each is converted once however often it is read or searched.
//
// The text stays in memory: no other process can read it, and no copy outlasts the server.
package converted

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"sync"

	"github.com/mcps/mcps/internal/document"
)

// MaxSize is how many bytes a server keeps.
const MaxSize = 256 << 20

// A Converter is document.Reader's Convert.
type Converter func(context.Context, io.ReaderAt, int64, document.Options) (document.Text, error)

// A Cache can be shared by goroutines.
type Cache struct {
	convert Converter
	limit   int
	running chan struct{} // holds a value for each conversion

	mu      sync.Mutex
	entries map[key][]*entry // files that are alike in all of the key are told apart by their identity
	size    int
}

type key struct {
	name          string
	size, changed int64
	options       document.Options
}

type entry struct {
	file fs.FileInfo
	done chan struct{}
	// These are set before done is closed.
	text *document.Text
	err  error
	kept bool
	size int
}

// New returns a cache of so many bytes. It keeps the last document even if that is larger.
func New(convert Converter, limit int) *Cache {
	const mostAtOnce = 4
	running := make(chan struct{}, min(max(runtime.GOMAXPROCS(0), 2), mostAtOnce))
	return &Cache{convert: convert, limit: limit, running: running, entries: map[key][]*entry{}}
}

// Text returns that of a file, which the caller has opened and so may read. It must not be changed.
func (c *Cache) Text(ctx context.Context, file io.ReaderAt, info fs.FileInfo, options document.Options) (*document.Text, error) {
	k := key{info.Name(), info.Size(), info.ModTime().UnixNano(), options}
	for {
		e, isNew := c.find(k, info)
		if isNew {
			c.fill(ctx, k, e, file)
			return e.text, e.err
		}
		select {
		case <-e.done:
			if e.kept { // otherwise the call that began it was cancelled, and this one takes over
				return e.text, e.err
			}
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (c *Cache) find(k key, info fs.FileInfo) (e *entry, isNew bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, e := range c.entries[k] {
		if os.SameFile(e.file, info) {
			return e, false
		}
	}
	e = &entry{file: info, done: make(chan struct{})}
	c.entries[k] = append(c.entries[k], e)
	return e, true
}

func (c *Cache) fill(ctx context.Context, k key, e *entry, file io.ReaderAt) {
	defer c.finish(k, e) // also after a panic
	select {
	case c.running <- struct{}{}:
		defer func() { <-c.running }()
	case <-ctx.Done():
		e.err = ctx.Err()
		return
	}
	text, err := c.convert(ctx, file, k.size, k.options)
	e.text = &text
	e.err = err
	// A refusal is kept too, or each search would open every scan again. A disk or a busy machine may do better next time.
	_, isDisk := errors.AsType[*fs.PathError](err)
	e.kept = ctx.Err() == nil && !isDisk && !errors.Is(err, document.ErrTooLarge)
}

func (c *Cache) finish(k key, e *entry) {
	const perEntry = 1 << 10
	size := perEntry
	if e.kept {
		size += e.text.Size()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	defer close(e.done)
	if !e.kept {
		c.remove(k, func(other *entry) bool { return other == e })
		return
	}
	e.size = size
	c.size += size
	// A map's order is random, which suits searches: dropping the oldest would drop each file just before it is next needed.
	for other := range c.entries {
		if c.size <= c.limit {
			return
		}
		c.remove(other, func(old *entry) bool { return old != e && old.size > 0 })
	}
}

func (c *Cache) remove(k key, unwanted func(*entry) bool) {
	c.entries[k] = slices.DeleteFunc(c.entries[k], func(e *entry) bool {
		if !unwanted(e) {
			return false
		}
		c.size -= e.size
		return true
	})
	if len(c.entries[k]) == 0 {
		delete(c.entries, k)
	}
}
