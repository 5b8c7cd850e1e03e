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

	"github.com/mcps/mcps/internal/system/roots"
	"github.com/mcps/mcps/internal/text/bom"
)

const (
	format  = "mcps-memory"
	version = 1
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

// open brings the catalogue up to date. The caller holds the lock, and closes the file.
func (j *Journal) open(flag int) (*Catalogue, error) {
	place, err := roots.Anywhere(j.path)
	if err != nil {
		return nil, err
	}
	file, info, err := place.OpenRegular(flag)
	if err != nil {
		return nil, err
	}
	if !j.catalogue.continuesIn(file, info.Size()) {
		j.catalogue = newCatalogue()
	}
	c := j.catalogue
	c.file = file
	c.path = j.path
	if err := c.readUpTo(info.Size()); err != nil {
		file.Close()
		j.catalogue = newCatalogue()
		return nil, err
	}
	return c, nil
}

// reopen opens the file if it holds just what has been read.
func (c *Catalogue) reopen(info os.FileInfo) bool {
	if c.first == "" || info.Size() != c.end {
		return false
	}
	file, err := os.Open(c.path)
	if err != nil {
		return false
	}
	if !c.continuesIn(file, c.end) {
		file.Close()
		return false
	}
	c.file = file
	return true
}

// continuesIn reports whether file is the one that has been read so far. A rewritten one has another header.
func (c *Catalogue) continuesIn(file *os.File, size int64) bool {
	first := make([]byte, len(c.first))
	_, err := file.ReadAt(first, 0)
	return err == nil && c.first != "" && string(first) == c.first && size >= c.end
}

func (c *Catalogue) readUpTo(size int64) error {
	if size == c.end && size > 0 {
		return nil
	}
	lines := bufio.NewReaderSize(io.NewSectionReader(c.file, c.end, size-c.end), int(min(size-c.end, 1<<16)))
	for {
		line, err := lines.ReadBytes('\n')
		unended := errors.Is(err, io.EOF)
		if err != nil && !unended {
			return err
		}
		// A writer that was killed leaves the start of a line, which nobody was told is stored.
		if unended && c.first != "" && !json.Valid(line) {
			return nil
		}
		if !c.unended {
			c.lines++
		}
		if err := c.parseLine(line); err != nil {
			const advice = "mend or delete that line, or restore a backup"
			return fmt.Errorf("%s is damaged and was left as it is: line %d: %w; %s", c.path, c.lines, err, advice)
		}
		c.end += int64(len(line))
		c.unended = unended
	}
}

func (c *Catalogue) parseLine(line []byte) error {
	if c.first == "" {
		if !utf8.Valid(line) || json.Unmarshal(bom.Decode(line), &c.header) != nil || c.header.Format != format {
			return errors.New("it does not begin as a memory journal in UTF-8 does")
		}
		if c.header.Version != version {
			return fmt.Errorf("its format is version %d, and this release reads version %d", c.header.Version, version)
		}
		c.first = string(line)
		c.Rev = c.header.Rev
		return nil
	}
	if len(bytes.TrimSpace(line)) == 0 {
		return nil
	}
	var r Record
	if err := json.Unmarshal(line, &r); err != nil {
		return err
	}
	if r.ID == "" || r.Rev <= 0 || !utf8.Valid(line) {
		return errors.New("a record needs an id and a rev, in UTF-8")
	}
	c.apply(r, len(line))
	return nil
}
