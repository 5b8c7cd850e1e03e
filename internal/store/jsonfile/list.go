package jsonfile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"slices"
)

// A Record is one element of a list. If its pointer has a Tidy method, that is called after it is read.
type Record interface {
	// Key is the record's id.
	Key() string
	// Check reports what makes a record that was read unusable.
	Check() error
}

// A List is the content of a file. It is valid until View or Update returns.
type List[T Record] struct {
	// The text up to the list's "[", and from its "]" on.
	head, tail string
	entries    []*entry[T]
	changed    bool
}

// An entry with its text always pairs that text with what it decodes to, so it
// can be reused whatever became of the change that made it.
type entry[T Record] struct {
	value    T
	text     []byte    // nil until written
	replaces *entry[T] // the version that was read, for its unknown fields
}

func emptyList[T Record](name string) *List[T] {
	return &List[T]{head: fmt.Sprintf("{\n  %q: [", name), tail: "]\n}\n"}
}

// Len returns the number of records.
func (l *List[T]) Len() int { return len(l.entries) }

// At returns a record. Change a copy of it, and Set that.
func (l *List[T]) At(i int) *T { return &l.entries[i].value }

// All yields the records in order, as At returns them.
func (l *List[T]) All() iter.Seq2[int, *T] {
	return func(yield func(int, *T) bool) {
		for i, e := range l.entries {
			if !yield(i, &e.value) {
				return
			}
		}
	}
}

// Append adds a record at the end.
func (l *List[T]) Append(value T) {
	l.entries = append(l.entries, &entry[T]{value: value})
	l.changed = true
}

// Set replaces a record. Fields in the file that T does not know are kept.
func (l *List[T]) Set(i int, value T) {
	old := l.entries[i]
	if old.text == nil {
		old = old.replaces
	}
	l.entries[i] = &entry[T]{value: value, replaces: old}
	l.changed = true
}

// Delete removes a record.
func (l *List[T]) Delete(i int) {
	l.entries = slices.Delete(l.entries, i, i+1)
	l.changed = true
}

func (l *List[T]) write(out *bytes.Buffer) error {
	// The size comes first, so that a list that is too large is refused before it is put together.
	size := len(l.head) + len("\n  ") + len(l.tail)
	for _, e := range l.entries {
		if e.text == nil {
			if err := e.encode(); err != nil {
				return err
			}
		}
		size += len(",\n    ") + len(e.text)
		if size > MaxSize {
			return fmt.Errorf("it would pass the limit of %d MiB; delete what is no longer needed", MaxSize>>20)
		}
	}
	out.Grow(size)
	out.WriteString(l.head)
	for i, e := range l.entries {
		if i > 0 {
			out.WriteByte(',')
		}
		out.WriteString("\n    ")
		out.Write(e.text)
	}
	if len(l.entries) > 0 {
		out.WriteString("\n  ")
	}
	out.WriteString(l.tail)
	return nil
}

func (e *entry[T]) encode() error {
	var compact, indented bytes.Buffer
	encoder := json.NewEncoder(&compact)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(e.value); err != nil {
		return err
	}
	// The object is reopened, to add the fields that T does not know.
	compact.Truncate(compact.Len() - len("}\n"))
	if e.replaces != nil {
		unknown := e.replaces.unknownFields()
		for _, key := range slices.Sorted(maps.Keys(unknown)) {
			quoted, _ := json.Marshal(key)
			fmt.Fprintf(&compact, ",%s:%s", quoted, unknown[key])
		}
	}
	compact.WriteByte('}')
	if err := json.Indent(&indented, compact.Bytes(), "    ", "  "); err != nil {
		return err
	}
	e.text = indented.Bytes()
	e.replaces = nil
	return nil
}

func (e *entry[T]) unknownFields() map[string]json.RawMessage {
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(e.text, &fields) // it has been decoded before
	maps.DeleteFunc(fields, func(key string, _ json.RawMessage) bool {
		// The decoder knows best which names, in which letter case, it takes.
		probe, _ := json.Marshal(map[string]any{key: nil})
		decoder := json.NewDecoder(bytes.NewReader(probe))
		decoder.DisallowUnknownFields()
		return decoder.Decode(new(T)) == nil
	})
	return fields
}
