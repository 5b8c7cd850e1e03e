package journal

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"

	"github.com/mcps/mcps/internal/store/safefile"
)

// spare is how many dead bytes are tolerated, however few are live.
const spare = 1 << 20

func writeLine(out *bytes.Buffer, v any) {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v) // strings and numbers always encode
}

func writeRecords(out *bytes.Buffer, records []Record, firstRev int64) {
	for i, r := range records {
		r.Rev = firstRev + int64(i)
		writeLine(out, r)
	}
}

func create(path string, records []Record, perm fs.FileMode) error {
	var out bytes.Buffer
	writeLine(&out, header{Format: format, Version: version, ID: rand.Text(), Edition: rand.Text()})
	writeRecords(&out, records, newCatalogue().nextRev())
	if err := replace(path, out.Bytes(), perm); err != nil {
		return fmt.Errorf("nothing was changed, because %s could not be made: %w", path, err)
	}
	return nil
}

func replace(path string, content []byte, perm fs.FileMode) error {
	safefile.Sweep(path)
	return safefile.Write(path, content, perm)
}

func (c *Catalogue) append(records []Record) error {
	if err := c.setAsideUnfinished(); err != nil {
		return err
	}
	var out bytes.Buffer
	if c.unended {
		out.WriteByte('\n')
	}
	writeRecords(&out, records, c.nextRev())
	_, err := c.file.WriteAt(out.Bytes(), c.end)
	if err == nil {
		err = c.file.Sync()
	}
	if err != nil {
		_ = c.file.Truncate(c.end) // nobody has read it, because the lock is still held
		return err
	}
	return c.readUpTo(c.end + int64(out.Len()))
}

// setAsideUnfinished moves a half-written last line to a file of its own, in case it is damage and not a crash.
func (c *Catalogue) setAsideUnfinished() error {
	size, err := c.file.Seek(0, io.SeekEnd)
	if err != nil || size == c.end {
		return err
	}
	rest := make([]byte, size-c.end)
	if _, err := c.file.ReadAt(rest, c.end); err != nil {
		return err
	}
	if err := safefile.Write(fmt.Sprintf("%s.unfinished-%d", c.path, c.Rev), rest, 0o600); err != nil {
		return err
	}
	return c.file.Truncate(c.end)
}

func (c *Catalogue) wasteful() bool { return c.end-c.live > max(c.live, spare) }

func (c *Catalogue) compact() error {
	if err := c.setAsideUnfinished(); err != nil {
		return err
	}
	out := bytes.NewBuffer(make([]byte, 0, c.live+256))
	writeLine(out, header{Format: format, Version: version, ID: c.header.ID, Rev: c.Rev, Edition: rand.Text()})
	for _, slot := range c.Slots {
		if slot.Removed {
			continue
		}
		line, err := c.line(slot)
		if err != nil {
			return err
		}
		out.Write(append(bytes.TrimSpace(line), '\n'))
	}
	c.file.Close() // Windows replaces no open file
	return replace(c.path, out.Bytes(), 0o600)
}
