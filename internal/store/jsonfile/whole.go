package jsonfile

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/mcps/mcps/internal/store/datadir"
)

// Read returns every record of a file that must exist, for an import.
func Read[T Record](ctx context.Context, path, name string) (all []T, err error) {
	if _, err := os.Stat(path); err != nil {
		return nil, err
	}
	err = New[T](path, name).View(ctx, func(list *List[T]) error {
		for _, record := range list.All() {
			all = append(all, *record)
		}
		return nil
	})
	return all, err
}

// Describe checks that the file can be read and saved, for doctor.
func (f *File[T]) Describe(ctx context.Context) (found string, err error) {
	err = f.View(ctx, func(list *List[T]) error {
		found = fmt.Sprintf("%s, %s: %d", f.path, f.name, list.Len())
		return datadir.CheckWritable(filepath.Dir(f.path))
	})
	return found, err
}
