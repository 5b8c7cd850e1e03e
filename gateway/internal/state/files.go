package state

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/mcps/mcps/internal/store/datadir"
	"github.com/mcps/mcps/internal/store/jsonfile"
)

var errBlank = errors.New("is blank, and may have been cut short; restore it, or remove it to start afresh")

// InFolder returns a store with one JSON file for each kind. It touches nothing until a record is stored.
func InFolder(path string) Store { return &folder{path: path} }

type folder struct {
	path  string
	files sync.Map // from a kind to its *jsonfile.File[record]
}

type record struct {
	ID      string          `json:"id"`
	Expires time.Time       `json:"expires"`
	Value   json.RawMessage `json:"value"`
}

func (r record) Key() string { return r.ID }
func (record) Check() error  { return nil }

func (f *folder) file(kind string) *jsonfile.File[record] {
	file, _ := f.files.LoadOrStore(kind, jsonfile.New[record](filepath.Join(f.path, kind+".json"), kind))
	return file.(*jsonfile.File[record])
}

func (f *folder) read(ctx context.Context, kind, id string) (values []json.RawMessage, err error) {
	file := f.file(kind)
	info, err := os.Stat(file.Path())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err == nil && info.Size() == 0 {
		return nil, fmt.Errorf("%s %w", file.Path(), errBlank)
	}
	now := time.Now()
	err = file.View(ctx, func(list *jsonfile.List[record]) error {
		for _, r := range list.All() {
			if (id == "" || r.ID == id) && r.Expires.After(now) {
				values = append(values, r.Value)
			}
		}
		return nil
	})
	return values, err
}

func (f *folder) update(
	ctx context.Context,
	kind, id string,
	expires time.Time,
	change func(json.RawMessage) (json.RawMessage, error),
) error {
	file := f.file(kind)
	if err := createPrivate(file.Path()); err != nil {
		return err
	}
	return file.Update(ctx, func(list *jsonfile.List[record]) error {
		var old json.RawMessage
		for i := list.Len() - 1; i >= 0; i-- {
			r := list.At(i)
			expired := r.Expires.Before(time.Now())
			if r.ID == id && !expired {
				old = r.Value
			}
			if r.ID == id || expired {
				list.Delete(i)
			}
		}
		value, err := change(old)
		if value != nil {
			list.Append(record{id, expires.UTC(), value})
		}
		return err
	})
}

// createPrivate makes an empty file that only its user can read. Replacing the file keeps that mode.
func createPrivate(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDONLY, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}

func (f *folder) Describe(context.Context) (string, error) {
	return f.path, datadir.CheckWritable(f.path)
}

func (*folder) Close() error { return nil }
