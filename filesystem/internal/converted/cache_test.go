package converted

import (
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/mcps/mcps/internal/document"
	"github.com/mcps/mcps/internal/testing/servetest"
)

func saved(t *testing.T, path, content string) fs.FileInfo {
	servetest.Must(t, os.WriteFile(path, []byte(content), 0o600))
	info, err := os.Stat(path)
	servetest.Must(t, err)
	return info
}

func TestAFileIsConvertedOnceUntilItChanges(t *testing.T) {
	const limit = 25_000
	var conversions atomic.Int32
	cache := New(func(ctx context.Context, _ io.ReaderAt, size int64, _ document.Options) (document.Text, error) {
		conversions.Add(1)
		return document.Text{Markdown: strings.Repeat("x", 10_000+int(size))}, ctx.Err()
	}, limit)
	path := filepath.Join(t.TempDir(), "a")
	info := saved(t, path, "1")

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := cache.Text(cancelled, nil, info, document.Options{})
	servetest.Equal(t, err, context.Canceled)
	conversions.Store(0)

	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() {
			if text, err := cache.Text(t.Context(), nil, info, document.Options{}); err != nil || len(text.Markdown) != 10_001 {
				t.Errorf("got a wrong text, or %v", err)
			}
		})
	}
	callers.Wait()
	servetest.Equal(t, conversions.Load(), int32(1))

	for size := 2; size < 9; size++ {
		text, err := cache.Text(t.Context(), nil, saved(t, path, strings.Repeat("1", size)), document.Options{})
		servetest.Must(t, err)
		servetest.Equal(t, len(text.Markdown), 10_000+size)
	}
	servetest.Equal(t, []any{len(cache.entries), cache.size <= limit}, []any{2, true})
}
