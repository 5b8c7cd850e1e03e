// Package configedit changes one value in a configuration file, and leaves the
// rest as its owner wrote it: comments, order, indentation and line ends.
package configedit

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/text/configfile"
)

type object = map[string]any

// A Format is a kind of file. Its functions take text that has no byte order mark.
type Format struct {
	decode func(text string) (object, error)
	// set creates the objects on the way to path.
	set    func(text string, path []string, value any) (string, error)
	remove func(text string, path []string) (string, error)
}

const byteOrderMark = "\ufeff"

var errLayout = errors.New("its layout is not one that can be changed safely")

// Get returns the value at path, or nil. Its error, like the others', gives the line at fault where there is one.
func (f Format) Get(content []byte, path []string) (any, error) {
	document, err := f.read(content)
	return lookUp(document, path), err
}

// Put returns content with value at path. Of an object that is there already, only the members that differ are rewritten.
func (f Format) Put(content []byte, path []string, value any) ([]byte, error) {
	return f.change(content, path, plain(value), func(text string, old any) (string, error) {
		return f.update(text, path, old, value)
	})
}

// Remove returns content without the value at path.
func (f Format) Remove(content []byte, path []string) ([]byte, error) {
	return f.change(content, path, nil, func(text string, _ any) (string, error) { return f.remove(text, path) })
}

func (f Format) read(content []byte) (object, error) {
	if err := configfile.CheckEncoding(content); err != nil {
		return nil, err
	}
	return f.decode(strings.TrimPrefix(string(content), byteOrderMark))
}

// change edits the text, and proves the edit by reading the result: it must differ from content only at path.
func (f Format) change(content []byte, path []string, want any, edit func(text string, old any) (string, error)) ([]byte, error) {
	before, err := f.read(content)
	if err != nil {
		return nil, err
	}
	old := lookUp(before, path)
	if same(old, want) {
		return content, nil
	}
	text, hasMark := strings.CutPrefix(string(content), byteOrderMark)
	isCRLF := strings.Contains(text, "\r\n") && strings.Count(text, "\r\n") == strings.Count(text, "\n")
	if isCRLF {
		text = strings.ReplaceAll(text, "\r\n", "\n")
	}
	text, err = edit(text, old)
	if err != nil {
		return nil, err
	}
	if isCRLF {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	after, err := f.decode(text)
	if err != nil || !same(lookUp(after, path), want) || !same(without(after, path), without(before, path)) {
		return nil, errLayout
	}
	if hasMark {
		text = byteOrderMark + text
	}
	return []byte(text), nil
}

func (f Format) update(text string, path []string, old, value any) (string, error) {
	had, wasObject := old.(object)
	wanted, isObject := plain(value).(object)
	switch {
	case same(old, plain(value)):
		return text, nil
	case !wasObject || !isObject:
		return f.set(text, path, value)
	}
	var err error
	for _, key := range slices.Sorted(maps.Keys(wanted)) {
		text, err = f.update(text, append(slices.Clip(path), key), had[key], wanted[key])
		if err != nil {
			return "", err
		}
	}
	for _, key := range slices.Sorted(maps.Keys(had)) {
		if _, stays := wanted[key]; stays {
			continue
		}
		text, err = f.remove(text, append(slices.Clip(path), key))
		if err != nil {
			return "", err
		}
	}
	return text, nil
}

func lookUp(value any, path []string) any {
	for _, key := range path {
		parent, _ := value.(object)
		value = parent[key]
	}
	return value
}

// without leaves out the value at path, and each object on the way that holds nothing else.
func without(document object, path []string) object {
	rest := object{}
	maps.Copy(rest, document)
	delete(rest, path[0])
	if len(path) == 1 || document[path[0]] == nil {
		return rest
	}
	child, isObject := document[path[0]].(object)
	if !isObject {
		return document
	}
	child = without(child, path[1:])
	if len(child) > 0 {
		rest[path[0]] = child
	}
	return rest
}

// same is blind to the type that a parser gives a number.
func same(a, b any) bool { return reflect.DeepEqual(a, b) || reflect.DeepEqual(plain(a), plain(b)) }

// plain returns a value as encoding/json would decode it, or as Go prints it if JSON cannot hold it.
func plain(value any) (decoded any) {
	data, err := json.Marshal(value)
	if err != nil || json.Unmarshal(data, &decoded) != nil {
		return fmt.Sprint(value)
	}
	return decoded
}

// nested returns value inside an object for each key of path.
func nested(path []string, value any) any {
	for _, key := range slices.Backward(path) {
		value = object{key: value}
	}
	return value
}

// marshal returns JSON, on one line if indent is empty.
func marshal(value any, prefix, indent string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if indent != "" {
		encoder.SetIndent(prefix, indent)
	}
	_ = encoder.Encode(value) // a failure leaves the value out, which the proof sees
	return strings.TrimSuffix(out.String(), "\n")
}

func lineAt(text string, offset int) int { return 1 + strings.Count(text[:offset], "\n") }

// ended returns text with a line end after its last line.
func ended(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}
