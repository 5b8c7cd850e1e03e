package journal

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"unicode/utf8"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcps/mcps/internal/system/roots"
	"github.com/mcps/mcps/internal/text/bom"
)

const (
	format        = "mcps-memory"
	latestVersion = 2
)

// A header is the first line.
type header struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	ID      string `json:"id"`
	// Rev is the latest change when the file was made or compacted.
	Rev int64 `json:"rev"`
	// Edition differs each time that the file is rewritten.
	Edition string `json:"edition"`
}

func parseHeader(line []byte) (h header, ok bool) {
	ok = utf8.Valid(line) && json.Unmarshal(bom.Decode(line), &h) == nil && h.Format == format
	return h, ok
}

// IsFile reports whether path is a regular file that begins as a journal does.
func IsFile(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	line, _ := bufio.NewReader(file).ReadSlice('\n') // what is cut short is no header
	_, ok := parseHeader(line)
	return ok
}

// A reading is the catalogue of a file, and how far it has come.
type reading struct {
	*Catalogue
	prefix
	path    string
	file    *os.File // open during a call
	header  header
	lines   int
	unended bool // the last line read has no line end
}

func newReading(path string) *reading {
	r := &reading{path: path}
	r.Catalogue = newCatalogue(r.entry)
	return r
}

// open brings the catalogue up to date. The caller holds the lock, and closes the file.
func (j *File) open(flag int) (*reading, error) {
	place, err := roots.Anywhere(j.path)
	if err != nil {
		return nil, err
	}
	file, info, err := place.OpenRegular(flag)
	if err != nil {
		return nil, err
	}
	if !j.reading.continuesIn(file, info) {
		j.reading = newReading(j.path)
	}
	r := j.reading
	r.file = file
	if err := r.readUpTo(info.Size()); err != nil {
		file.Close()
		j.reading = newReading(j.path)
		return nil, err
	}
	return r, nil
}

// reopen opens the file if it holds just what has been read.
func (r *reading) reopen(info os.FileInfo) bool {
	if info.Size() != r.end {
		return false
	}
	file, err := os.Open(r.path)
	if err != nil {
		return false
	}
	if !r.continuesIn(file, info) {
		file.Close()
		return false
	}
	r.file = file
	return true
}

func (r *reading) readUpTo(size int64) error {
	if size == 0 {
		return fmt.Errorf("%s is empty; restore a backup, or delete it to start afresh (in a container, mount its folder, not the file)", r.path)
	}
	if size == r.end {
		return nil
	}
	if r.end == 0 {
		const usualRecord, most = 256, 1 << 18 // bytes; a guess that is far off costs little
		r.reserve(int(min(size/usualRecord, most)))
	}
	lines := bufio.NewReaderSize(io.NewSectionReader(r.file, r.end, size-r.end), int(min(size-r.end, 1<<16)))
	for {
		line, err := lines.ReadBytes('\n')
		unended := errors.Is(err, io.EOF)
		if err != nil && !unended {
			return err
		}
		// A writer that was killed leaves the start of a line, which nobody was told is stored.
		if unended && r.end > 0 && !json.Valid(line) {
			return nil
		}
		if !r.unended {
			r.lines++
		}
		if err := r.parseLine(line); err != nil {
			const advice = "mend or delete that line, or restore a backup"
			return fmt.Errorf("%s is damaged and was left as it is: line %d: %w; %s", r.path, r.lines, err, advice)
		}
		if r.header.Version > latestVersion {
			return fmt.Errorf("%s has format version %d, and this release knows only %d; use a newer release",
				r.path, r.header.Version, latestVersion)
		}
		r.extend(line)
		r.unended = unended
	}
}

func (r *reading) parseLine(line []byte) error {
	if r.end == 0 {
		h, ok := parseHeader(line)
		if !ok || h.Version < 1 {
			return errors.New("it does not begin as a memory journal in UTF-8 does")
		}
		r.header = h
		r.Rev = h.Rev
		return nil
	}
	if len(bytes.TrimSpace(line)) == 0 {
		return nil
	}
	var record Record
	if err := decode(line, &record); err != nil {
		return err
	}
	if record.ID == "" || record.Rev <= 0 || !utf8.Valid(line) {
		return errors.New("a record needs an id and a rev, in UTF-8")
	}
	r.apply(record, place{size: len(line), offset: r.end})
	return nil
}

// lenient takes what encoding/json takes, as a hand edit may need.
var lenient = jsonv2.JoinOptions(
	jsonv2.MatchCaseInsensitiveNames(true), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true),
)

// decode is several times as fast as encoding/json, which a new process would spend most of its first call in.
func decode(line []byte, record *Record) error { return jsonv2.Unmarshal(line, record, lenient) }

func (r *reading) entry(slot *Slot) (Entry, error) {
	line, err := r.line(slot)
	if err != nil {
		return Entry{}, err
	}
	var record Record
	err = decode(line, &record)
	if _, digest := hashes(record); err != nil || record.Rev != slot.Rev || digest != slot.digest {
		r.broken = true
		return Entry{}, fmt.Errorf("%s was changed by another program while in use; try again", r.path)
	}
	return record.Entry, nil
}

func (r *reading) line(slot *Slot) ([]byte, error) {
	line := make([]byte, slot.size)
	_, err := r.file.ReadAt(line, slot.offset)
	return line, err
}
