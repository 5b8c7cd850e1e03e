package bleveindex

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"runtime/debug"
	"sync/atomic"

	"github.com/blevesearch/bleve/v2/index/scorch"
	index "github.com/blevesearch/bleve_index_api"
	segment "github.com/blevesearch/scorch_segment_api/v2"
)

// An Engine is an open bleve index.
type Engine struct {
	*scorch.Scorch
	queue *index.AnalysisQueue
}

// Open opens the index in a folder, or makes one in memory if that is "". It checks
// the segments' checksums, which bleve does not.
func Open(folder string, readOnly bool) (*Engine, error) {
	queue := index.NewAnalysisQueue(2)
	made, err := scorch.NewScorch(scorch.Name, map[string]any{
		"path":         folder,
		"read_only":    readOnly,
		"unsafe_batch": true,
		"bolt_timeout": "1s",
	}, queue)
	if err == nil {
		err = guarded(made.Open)
	}
	if err != nil {
		queue.Close()
		return nil, err
	}
	e := &Engine{made.(*scorch.Scorch), queue}
	if err := e.Read(verify); err != nil {
		e.Close()
		return nil, err
	}
	return e, nil
}

// Close closes the index without waiting for it to be saved.
func (e *Engine) Close() {
	e.Scorch.Close()
	e.queue.Close()
}

// failing reports whether saving or merging has failed in the background, as on a full disk.
// bleve then tries again without a pause, for as long as the index is open.
func (e *Engine) failing() bool {
	return atomic.LoadUint64(&e.Stats().(*scorch.Stats).TotOnErrors) > 0
}

// Read calls work with the index as it is now.
func (e *Engine) Read(work func(*scorch.IndexSnapshot) error) error {
	reader, err := e.Reader()
	if err != nil {
		return err
	}
	defer reader.Close()
	return guarded(func() error { return work(reader.(*scorch.IndexSnapshot)) })
}

// CheckLatest fails where bleve, unable to load its latest state, has gone on with an earlier one or with none.
func (e *Engine) CheckLatest() error {
	return guarded(func() error {
		epochs, err := e.RootBoltSnapshotEpochs()
		if err != nil || len(epochs) == 0 {
			return err
		}
		latest, err := e.LoadSnapshot(epochs[0])
		if err != nil {
			return err
		}
		return latest.Close()
	})
}

// guarded turns into an error the panic or memory fault that a damaged file causes.
func guarded(work func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("its files cannot be read: %v", fault)
		}
	}()
	return work()
}

func verify(snapshot *scorch.IndexSnapshot) error {
	for _, s := range snapshot.Segments() {
		if onDisk, ok := s.Segment().(segment.PersistedSegment); ok {
			if err := verifyChecksum(onDisk.Path()); err != nil {
				return err
			}
		}
	}
	return nil
}

// verifyChecksum checks the CRC that ends a segment.
func verifyChecksum(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	sum := crc32.NewIEEE()
	want := uint32(0)
	if _, err := io.CopyN(sum, file, info.Size()-crc32.Size); err != nil {
		return err
	}
	if binary.Read(file, binary.BigEndian, &want) != nil || want != sum.Sum32() {
		return fmt.Errorf("%s does not match its checksum", path)
	}
	return nil
}
