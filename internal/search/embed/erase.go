package embed

import (
	"context"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/mcps/mcps/internal/store/filelock"
)

// Erase blanks the vectors in a folder, of any model, whose texts are not among those to keep. A text can be guessed from its vector.
func Erase(ctx context.Context, folder string, keep map[int64]bool) error {
	names, err := fs.Glob(os.DirFS(folder), Files)
	if len(names) == 0 {
		return err
	}
	release, err := filelock.New(filepath.Join(folder, lockName)).Write(ctx)
	if err != nil {
		return err
	}
	defer release()
	for _, name := range names {
		err = errors.Join(err, eraseIn(filepath.Join(folder, name), keep))
	}
	return err
}

// eraseIn leaves each record its size and a right CRC, so that other processes keep their place in the file.
func eraseIn(path string, keep map[int64]bool) error {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	head := make([]byte, headSize)
	for at := int64(0); ; {
		if n, _ := file.ReadAt(head, at); n < headSize {
			return nil
		}
		dimensions := min(binary.LittleEndian.Uint32(head[4:]), maxDimensions)
		size := headSize + 4*int64(dimensions)
		if id := int64(binary.LittleEndian.Uint64(head[8:])); id != 0 && !keep[id] {
			blank := make([]byte, size)
			binary.LittleEndian.PutUint32(blank[4:], dimensions)
			binary.LittleEndian.PutUint32(blank, crc32.ChecksumIEEE(blank[4:]))
			if _, err := file.WriteAt(blank, at); err != nil {
				return err
			}
		}
		at += size
	}
}
