package walk

import (
	"iter"
	"runtime"
	"slices"

	"github.com/mcps/mcps/internal/system/background"
)

// batchSize is large enough to make handing over a batch cheap, and small enough to share out one folder.
const batchSize = 32

// InParallel gives the entries that are not folders to several workers, in
// batches from one folder each, and yields the results in the entries' order.
// newWorker is called once per goroutine, so a worker can own its buffers. When
// the sequence ends, so have the walk and every worker.
func InParallel[Result any](entries iter.Seq[Entry], newWorker func() func([]Entry) Result) iter.Seq[Result] {
	type job struct {
		batch  []Entry
		result chan func() Result
	}
	return func(yield func(Result) bool) {
		workers := runtime.GOMAXPROCS(0)
		// The queue is long so that one large file does not leave the other workers idle.
		jobs := make(chan job, 16*workers)
		results := make(chan chan func() Result, 16*workers)
		stop := make(chan struct{})
		var running background.Workers
		defer running.Wait()
		defer close(stop)
		running.Go(func() {
			defer close(jobs)
			defer close(results)
			for batch := range batches(entries) {
				j := job{batch, make(chan func() Result, 1)}
				select {
				case results <- j.result:
					jobs <- j
				case <-stop:
					batch[0].folder.release()
					return
				}
			}
		})
		for range workers {
			running.Go(func() {
				work := newWorker()
				for j := range jobs {
					select {
					case <-stop:
					default:
						j.result <- background.Try(func() Result { return work(j.batch) })
					}
					j.batch[0].folder.release()
				}
			})
		}
		for result := range results {
			if !yield((<-result)()) {
				return
			}
		}
	}
}

// batches holds the folder of each, for whoever takes it to release.
func batches(entries iter.Seq[Entry]) iter.Seq[[]Entry] {
	return func(yield func([]Entry) bool) {
		batch := make([]Entry, 0, batchSize) // most are short, so each is copied from this one
		for entry := range entries {
			if entry.IsDir() {
				continue
			}
			if len(batch) == batchSize || len(batch) > 0 && batch[0].folder != entry.folder {
				if !yield(slices.Clone(batch)) {
					return
				}
				batch = batch[:0]
			}
			if len(batch) == 0 {
				entry.folder.hold()
			}
			batch = append(batch, entry)
		}
		if len(batch) > 0 {
			yield(batch)
		}
	}
}
