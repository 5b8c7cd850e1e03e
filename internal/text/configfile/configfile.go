// Package configfile reads the configuration files that people write: YAML, or
// JSON with or without comments and trailing commas.
//
// Either becomes a tree of YAML nodes that know their lines, so that one
// decoder serves both and its errors can point into the file.
package configfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/mcps/mcps/internal/text/bom"
)

// MaxSize is the size of the largest file that is read, in bytes.
const MaxSize = 8 << 20

// ErrEmpty is wrapped by the error for a file that holds nothing but white space and comments.
var ErrEmpty = errors.New("is empty")

// Read is Parse for the file at path.
func Read(path string) (*yaml.Node, error) {
	content, err := Content(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, content)
}

// Content reads a file, up to a byte more than Parse takes.
func Content(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w", path, errors.Unwrap(err))
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, MaxSize+1))
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w", path, errors.Unwrap(err))
	}
	return content, nil
}

// Parse returns the top node of a document. An error starts with name, and gives the line where there is one.
func Parse(name string, content []byte) (*yaml.Node, error) {
	if len(content) > MaxSize {
		return nil, fmt.Errorf("%s is larger than %d MiB", name, MaxSize>>20)
	}
	top, err := parse(bom.Decode(content))
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s, %w", name, err)
	case top == nil:
		return nil, fmt.Errorf("%s %w", name, ErrEmpty)
	}
	return top, nil
}

// parse returns no node for an empty document.
func parse(content []byte) (*yaml.Node, error) {
	if err := CheckEncoding(content); err != nil {
		return nil, err
	}
	if !startsLikeJSON(content) {
		return parseYAML(content)
	}
	top, jsonErr := parseJSON(content)
	if jsonErr == nil {
		return top, nil
	}
	// YAML may start with a bracket too, as in {name: value}, but it would take a // comment for data.
	if !jsonComment.Match(content) {
		if top, err := parseYAML(content); err == nil {
			return top, nil
		}
	}
	return nil, jsonErr
}

// CheckEncoding refuses bytes that the JSON parser would silently replace.
func CheckEncoding(content []byte) error {
	number := 0
	for line := range bytes.Lines(content) {
		number++
		if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return fmt.Errorf("line %d: the text is not UTF-8; save the file as UTF-8", number)
		}
	}
	return nil
}
