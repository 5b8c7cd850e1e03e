package walk

import (
	"bytes"
	"encoding/binary"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/mcps/mcps/internal/system/roots"
)

const (
	// maxIndex is enough for about two million files.
	maxIndex    = 256 << 20
	maxPathSize = 4096
)

// trackedPaths returns the paths in the index of git's folder, in order. An index that cannot be read has none.
func trackedPaths(gitFolder string, hashSize int) (paths []string) {
	// A split index keeps most of its entries in a second file.
	shared, _ := fs.Glob(os.DirFS(gitFolder), "sharedindex.*")
	for _, name := range append(shared, "index") {
		paths = append(paths, parseIndex(readIndex(filepath.Join(gitFolder, name)), hashSize)...)
	}
	slices.Sort(paths)
	return paths
}

func readIndex(path string) []byte {
	place, err := roots.Anywhere(path)
	if err != nil {
		return nil
	}
	file, info, err := place.OpenRegular(os.O_RDONLY)
	if err != nil {
		return nil
	}
	defer file.Close()
	content := make([]byte, min(info.Size(), maxIndex))
	n, _ := io.ReadFull(file, content)
	return content[:n]
}

// parseIndex reads versions 2 to 4, as gitformat-index(5) describes them. It stops at the first damage.
func parseIndex(index []byte, hashSize int) (paths []string) {
	const (
		headerSize   = 12
		statSize     = 40
		extendedFlag = 0x40
	)
	if len(index) < headerSize || string(index[:4]) != "DIRC" {
		return nil
	}
	compressed := binary.BigEndian.Uint32(index[4:]) == 4
	rest := index[headerSize:]
	previous := ""
	for range binary.BigEndian.Uint32(index[8:]) {
		nameStart := statSize + hashSize + 2
		if len(rest) < nameStart+2 {
			break
		}
		if rest[nameStart-2]&extendedFlag != 0 {
			nameStart += 2
		}
		kept := ""
		if compressed { // a name says how much of the one before to drop
			dropped, width := offsetNumber(rest[nameStart:])
			kept = previous[:max(len(previous)-dropped, 0)]
			nameStart += width
		}
		name, _, ended := bytes.Cut(rest[nameStart:], []byte{0})
		if !ended || len(kept)+len(name) > maxPathSize {
			break
		}
		previous = kept + string(name)
		paths = append(paths, previous)
		size := nameStart + len(name) + 1
		if !compressed {
			size = (size + 7) &^ 7
		}
		rest = rest[min(size, len(rest)):]
	}
	return paths
}

// offsetNumber reads git's number of variable width, up to the two bytes that the length of a path needs.
func offsetNumber(data []byte) (number, width int) {
	switch {
	case len(data) == 0:
		return 0, 0
	case data[0] < 0x80 || len(data) == 1:
		return int(data[0]), 1
	}
	return (int(data[0]&0x7f)+1)<<7 | int(data[1]), 2
}
