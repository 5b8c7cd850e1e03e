package walk

import (
	"io"
	"os"
)

func (f *folder) openFile(name string) (io.ReadCloser, error) {
	file, _, err := f.Child(name).OpenRegular(os.O_RDONLY)
	return file, err
}

func (f *folder) openFolder(name string) (*os.File, error) {
	return f.Child(name).OpenFile(os.O_RDONLY, 0)
}
