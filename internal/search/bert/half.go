package bert

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"unsafe"

	"github.com/blevesearch/mmap-go"
	"github.com/x448/float16"
)

// The types of the numbers in a file of weights.
const (
	singleType = "F32"
	halfType   = "F16"
)

// Halve copies a file of weights with 16 bits to a number. The same file always gives the same bytes.
func Halve(from, to string) error {
	f, err := openWeights(from)
	if err != nil {
		return err
	}
	defer f.close()
	var data []byte
	tensors := map[string]tensorHeader{}
	for _, name := range slices.Sorted(maps.Keys(f.tensors)) {
		header := f.tensors[name]
		if header.Type != singleType {
			continue // the file's metadata, and a list of positions that nothing reads
		}
		start := len(data)
		for number := range slices.Chunk(f.data[header.Offsets[0]:header.Offsets[1]], 4) {
			half := float16.Fromfloat32(math.Float32frombits(binary.LittleEndian.Uint32(number)))
			if !half.IsFinite() {
				return fmt.Errorf("%s has a number in %s that is too large for half precision", from, name)
			}
			data = binary.LittleEndian.AppendUint16(data, half.Bits())
		}
		tensors[name] = tensorHeader{Type: halfType, Shape: header.Shape, Offsets: [2]int{start, len(data)}}
	}
	if len(tensors) == 0 {
		return fmt.Errorf("%s has no numbers in single precision", from)
	}
	header, err := json.Marshal(tensors)
	if err != nil {
		return err
	}
	for len(header)%8 != 0 {
		header = append(header, ' ') // aligns the numbers
	}
	return os.WriteFile(to, slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header, data), 0o644)
}

func widen(into []float32, halves []byte) {
	for i := range into {
		into[i] = float16.Frombits(binary.LittleEndian.Uint16(halves[2*i:])).Float32()
	}
}

// widened returns halves in single precision. They are kept off the heap, so that closing the file frees them at once.
func (f *weightsFile) widened(halves []byte) []float32 {
	region, err := mmap.MapRegion(nil, 2*len(halves), mmap.RDWR, mmap.ANON, 0)
	if err != nil {
		f.err = fmt.Errorf("there is no memory for %s: %w", f.path, err)
		return nil
	}
	f.regions = append(f.regions, region)
	singles := inPlace(region)
	widen(singles, halves)
	return singles
}

// inPlace reads bytes as numbers. Every system that we build for is little-endian, as the file is.
func inPlace(data []byte) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(&data[0])), len(data)/4)
}

// A table is a tensor of which a text needs only a few rows, so it stays as the file has it.
type table struct {
	data   []byte
	isHalf bool
}

func (t table) row(index, width int) []float32 {
	if !t.isHalf {
		return inPlace(t.data)[index*width:][:width]
	}
	singles := make([]float32, width)
	widen(singles, t.data[2*index*width:])
	return singles
}
