package bert

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"unsafe"

	"github.com/blevesearch/mmap-go"
)

// A weightsFile is in the safetensors format: the length of a JSON header, that header, and the tensors.
type weightsFile struct {
	path    string
	mapped  mmap.MMap
	regions []mmap.MMap // hold the tensors that were widened
	data    []byte
	tensors map[string]tensorHeader
	err     error // about the first tensor that was not as expected
}

type tensorHeader struct {
	Type    string `json:"dtype"`
	Shape   []int  `json:"shape"`
	Offsets [2]int `json:"data_offsets"`
}

func openWeights(path string) (*weightsFile, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	mapped, err := mmap.Map(file, mmap.RDONLY, 0)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be mapped into memory: %w", path, err)
	}
	f := &weightsFile{path: path, mapped: mapped}
	if !f.parse(mapped) {
		f.close()
		return nil, fmt.Errorf("%s is not a safetensors file", path)
	}
	return f, nil
}

func (f *weightsFile) parse(content []byte) bool {
	if len(content) < 8 {
		return false
	}
	length, rest := binary.LittleEndian.Uint64(content), content[8:]
	if length > uint64(len(rest)) {
		return false
	}
	f.data = rest[length:]
	return json.Unmarshal(rest[:length], &f.tensors) == nil
}

func (f *weightsFile) close() {
	for _, region := range append(f.regions, f.mapped) {
		_ = region.Unmap() // it fails only for what is not mapped
	}
}

func (f *weightsFile) has(name string) bool { return f.tensors[name].Type != "" }

// tensor returns the numbers of a tensor, in place unless the file has them in half precision.
func (f *weightsFile) tensor(name string, size int) []float32 {
	switch t := f.table(name, size); {
	case t.data == nil:
		return nil
	case t.isHalf:
		return f.widened(t.data)
	default:
		return inPlace(t.data)
	}
}

func (f *weightsFile) table(name string, size int) table {
	if !f.has(name) {
		name = "bert." + name // in a model with a classifier
	}
	header := f.tensors[name]
	start, end := header.Offsets[0], header.Offsets[1]
	numberSize := map[string]int{singleType: 4, halfType: 2}[header.Type]
	if start < 0 || end <= start || end > len(f.data) || end-start != size*numberSize {
		if f.err == nil {
			f.err = fmt.Errorf("%s is damaged: it lacks the %d numbers of %s", f.path, size, name)
		}
		return table{}
	}
	return table{data: f.data[start:end], isHalf: header.Type == halfType}
}

// numbers returns the same memory as rows.
func numbers(rows []row) []float32 { return unsafe.Slice(&rows[0][0], len(rows)*lanes) }
