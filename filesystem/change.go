package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/mcps/mcps/filesystem/internal/text"
	"github.com/mcps/mcps/internal/system/roots"
)

var errTooLarge = fmt.Errorf("it is larger than %d MiB", text.MaxSize>>20)

// load reads a whole text file.
func load(place roots.Place) (*text.Document, error) {
	file, info, err := place.OpenRegular(os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info.Size() > text.MaxSize {
		return nil, errTooLarge
	}
	content, err := io.ReadAll(io.NewSectionReader(file, 0, text.MaxSize+1))
	if err != nil {
		return nil, err
	}
	if len(content) > text.MaxSize {
		return nil, errTooLarge
	}
	return text.Parse(content)
}

// makeFolderFor makes the folders that lead to place.
func makeFolderFor(place roots.Place) error {
	if _, err := place.Stat(); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return place.FS.MkdirAll(place.Parent().Name, 0o777)
}
