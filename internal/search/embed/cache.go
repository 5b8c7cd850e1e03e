package embed

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"os"
	"path/filepath"
	"sync"

	"github.com/mcps/mcps/internal/store/filelock"
)

// Files matches the names of the vector files in a folder.
const Files = "vectors-*.bin"

const (
	lockName      = "vectors.lock"
	headSize      = 16
	maxDimensions = 1 << 16
)

// A cache is a file of vectors that processes append to. A record is a CRC of the
// rest of it, the number of dimensions, the text's id and the values, little-endian.
// It is not synced: whatever follows a bad record is dropped, and made again.
type cache struct {
	path string
	lock *filelock.Lock

	mu      sync.Mutex
	seen    os.FileInfo
	end     int64
	vectors map[int64]Vector
}

func newCache(folder, model string) *cache {
	name := sha256.Sum256([]byte(model))
	path := filepath.Join(folder, fmt.Sprintf("vectors-%x.bin", name[:8]))
	return &cache{path: path, lock: filelock.New(filepath.Join(folder, lockName)), vectors: map[int64]Vector{}}
}

// view calls use with the vectors by id, those that other processes have added included.
func (c *cache) view(use func(map[int64]Vector)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if file, err := os.Open(c.path); err == nil {
		c.load(file)
		file.Close()
	}
	use(c.vectors)
}

// load reads the whole records that have been added.
func (c *cache) load(file *os.File) {
	if info, err := file.Stat(); err != nil || info.Size() < c.end || c.seen == nil || !os.SameFile(info, c.seen) {
		c.end = 0
		c.seen = info
	}
	in := bufio.NewReader(io.NewSectionReader(file, c.end, math.MaxInt64-c.end))
	for {
		head, err := in.Peek(headSize)
		if err != nil {
			return
		}
		vector := make(Vector, min(binary.LittleEndian.Uint32(head[4:]), maxDimensions))
		record := make([]byte, headSize+4*len(vector))
		if _, err := io.ReadFull(in, record); err != nil || binary.LittleEndian.Uint32(record) != crc32.ChecksumIEEE(record[4:]) {
			return
		}
		_, _ = binary.Decode(record[headSize:], binary.LittleEndian, []float32(vector)) // the sizes agree
		c.vectors[int64(binary.LittleEndian.Uint64(record[8:]))] = vector
		c.end += int64(len(record))
	}
}

func (c *cache) put(ctx context.Context, ids []int64, vectors []Vector) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	var records []byte
	for i, vector := range vectors {
		c.vectors[ids[i]] = vector
		body := binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint32(nil, uint32(len(vector))), uint64(ids[i]))
		body, _ = binary.Append(body, binary.LittleEndian, []float32(vector)) // floats always encode
		records = append(binary.LittleEndian.AppendUint32(records, crc32.ChecksumIEEE(body)), body...)
	}
	if err := os.MkdirAll(filepath.Dir(c.path), 0o700); err != nil {
		return err
	}
	release, err := c.lock.Write(ctx)
	if err != nil {
		return err
	}
	defer release()
	file, err := os.OpenFile(c.path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	c.load(file)
	_, err = file.WriteAt(records, c.end)
	return cmp.Or(err, file.Truncate(c.end+int64(len(records))), file.Close())
}
