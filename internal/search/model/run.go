package model

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"
	"unicode"

	"github.com/mcps/mcps/internal/search/bert"
	"github.com/mcps/mcps/internal/search/embed"
	"github.com/mcps/mcps/internal/store/safefile"
	"github.com/mcps/mcps/internal/system/background"
)

const (
	// maxCores leaves the rest of a large machine to its user.
	maxCores = 4
	// A model stays open this long after it has embedded what is stored, and after a search, which others tend to follow.
	keptAfterTexts, keptAfterQuery = time.Second, 10 * time.Minute
)

// A runner opens a model when it is needed, and gives its memory back when it has been idle.
type runner struct {
	release
	folder string

	mu      sync.Mutex
	network *bert.Network
	// checked is the file of weights as it was when its checksum was found right.
	checked   fs.FileInfo
	users     int
	keepUntil time.Time
	closing   *time.Timer
}

func (r *runner) acquire(ctx context.Context) (*bert.Network, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.check(ctx); err != nil {
		return nil, err
	}
	if r.network == nil {
		network, err := bert.Open(r.folder)
		if err != nil {
			return nil, fmt.Errorf("%w; `model pull` downloads it again", err)
		}
		r.network = network
	}
	r.users++
	return r.network, nil
}

func (r *runner) weights() string { return filepath.Join(r.folder, bert.WeightsFile) }

// check verifies a model that is new to this process or has changed. A damaged one gives vectors
// that look sound, and those would be stored and outlive its repair.
func (r *runner) check(ctx context.Context) error {
	now, err := os.Stat(r.weights())
	if err != nil {
		return damaged(r.weights())
	}
	if safefile.Unchanged(r.checked, now) {
		return nil
	}
	if r.users > 0 {
		return errChanged
	}
	if r.network != nil {
		r.network.Close()
		r.network = nil
	}
	if err := r.verify(ctx); err != nil {
		return err
	}
	r.checked = now
	return nil
}

var errChanged = errors.New("the model's file was changed while it was in use; try again")

// catchFault is deferred where the weights are read. They are mapped, so a file that is cut short makes a memory fault.
func catchFault(faulted *atomic.Bool) {
	switch cause := recover().(type) {
	case nil:
	case interface{ Addr() uintptr }:
		faulted.Store(true)
	default:
		panic(cause)
	}
}

func (r *runner) keepFor(idle time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.users--
	if until := time.Now().Add(idle); until.After(r.keepUntil) {
		r.keepUntil = until
	}
	if r.closing != nil {
		r.closing.Stop()
	}
	r.closing = time.AfterFunc(time.Until(r.keepUntil), background.Safe(r.closeIfIdle))
}

func (r *runner) closeIfIdle() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.users == 0 && r.network != nil && !time.Now().Before(r.keepUntil) {
		r.network.Close()
		r.network = nil
	}
}

// each calls work for the numbers below count, on several cores.
func (r *runner) each(ctx context.Context, count int, keep time.Duration, work func(network *bert.Network, i int)) error {
	network, err := r.acquire(ctx)
	if err != nil {
		return err
	}
	defer r.keepFor(keep)
	var (
		taken   atomic.Int64
		faulted atomic.Bool
		workers background.Workers
	)
	checked := r.checked // it stays the same while there is a user
	for range min(count, runtime.GOMAXPROCS(0), maxCores) {
		workers.Go(func() {
			debug.SetPanicOnFault(true)
			defer catchFault(&faulted)
			for i := int(taken.Add(1)); i <= count && ctx.Err() == nil; i = int(taken.Add(1)) {
				work(network, i-1)
			}
		})
	}
	workers.Wait()
	if now, err := os.Stat(r.weights()); faulted.Load() || err != nil || !safefile.Unchanged(checked, now) {
		return errChanged
	}
	return context.Cause(ctx)
}

// understands is false for a query that is mostly in a script which the model has not learnt.
// To such a model, all texts in that script are alike.
func (r *runner) understands(query string) bool {
	latin, other := 0, 0
	for _, c := range query {
		if unicode.Is(unicode.Latin, c) {
			latin++
		} else if unicode.IsLetter(c) {
			other++
		}
	}
	return latin > other || other > 0 && !r.english
}

// An embedder is a built-in embed.Model.
type embedder struct{ *runner }

func (e embedder) Name() string {
	return fmt.Sprintf("%s@%s/%d", e.repository, e.revision, e.maxTokens)
}

func (e embedder) Unrelated() float64 { return e.unrelated }

func (e embedder) Embed(ctx context.Context, texts ...string) ([]embed.Vector, error) {
	return e.embed(ctx, keptAfterTexts, texts)
}

func (e embedder) EmbedQuery(ctx context.Context, query string) (embed.Vector, error) {
	if !e.understands(query) {
		return nil, nil
	}
	vectors, err := e.embed(ctx, keptAfterQuery, []string{query})
	if err != nil {
		return nil, err
	}
	return vectors[0], nil
}

func (e embedder) embed(ctx context.Context, keep time.Duration, texts []string) ([]embed.Vector, error) {
	vectors := make([]embed.Vector, len(texts))
	err := e.each(ctx, len(texts), keep, func(network *bert.Network, i int) {
		vectors[i] = network.Embed(texts[i], e.maxTokens)
	})
	if err != nil {
		return nil, err
	}
	for _, vector := range vectors {
		if !vector.Normalise() {
			return nil, damaged(e.folder)
		}
	}
	return vectors, nil
}

// A Reranker judges better than vectors do, but must read each text anew for each query.
type Reranker struct{ runner *runner }

// Score says how well each text answers a query. It returns nothing for a query that it cannot read.
func (r *Reranker) Score(ctx context.Context, query string, texts []string) ([]float64, error) {
	if !r.runner.understands(query) {
		return nil, nil
	}
	scores := make([]float64, len(texts))
	err := r.runner.each(ctx, len(texts), keptAfterQuery, func(network *bert.Network, i int) {
		scores[i] = network.Relevance(query, texts[i], r.runner.maxTokens)
	})
	return scores, err
}
