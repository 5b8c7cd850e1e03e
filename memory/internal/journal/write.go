package journal

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/mcps/mcps/internal/store/safefile"
)

// versionFor returns the oldest format that can hold the records. Release 07cb3d3 reads only
// version 1, and would drop the later fields from an entry that it updated.
func versionFor(records []Record) int {
	if slices.ContainsFunc(records, func(r Record) bool { return r.Author != "" || r.UpdatedBy != "" || len(r.Supersedes) > 0 }) {
		return 2
	}
	return 1
}

func writeRecords(out *bytes.Buffer, records []Record, firstRev int64) {
	for i, r := range records {
		r.Rev = firstRev + int64(i)
		writeLine(out, r)
	}
}

func create(path string, records []Record, perm fs.FileMode) error {
	var out bytes.Buffer
	writeLine(&out, header{Format: format, Version: versionFor(records), ID: rand.Text(), Edition: rand.Text()})
	writeRecords(&out, records, nextRev(0))
	if err := replace(path, out.Bytes(), perm); err != nil {
		return fmt.Errorf("nothing was changed, because %s could not be made: %w", path, err)
	}
	return nil
}

func replace(path string, content []byte, perm fs.FileMode) error {
	safefile.Sweep(path)
	return safefile.Write(path, content, perm)
}

func (r *reading) save(records []Record) error {
	if versionFor(records) > r.header.Version {
		return r.rewrite(records)
	}
	if err := r.append(records); err != nil {
		return err
	}
	if r.wasteful() {
		_ = r.rewrite(nil) // the change is safe, and the next will try again
	}
	return nil
}

func (r *reading) append(records []Record) error {
	if err := r.setAsideUnfinished(); err != nil {
		return err
	}
	var out bytes.Buffer
	if r.unended {
		out.WriteByte('\n')
	}
	writeRecords(&out, records, nextRev(r.Rev))
	_, err := r.file.WriteAt(out.Bytes(), r.end)
	if err == nil {
		err = r.file.Sync()
	}
	if err != nil {
		_ = r.file.Truncate(r.end) // nobody has read it, because the lock is still held
		return err
	}
	return r.readUpTo(r.end + int64(out.Len()))
}

// setAsideUnfinished moves a half-written last line to a file of its own, in case it is damage and not a crash.
func (r *reading) setAsideUnfinished() error {
	size, err := r.file.Seek(0, io.SeekEnd)
	if err != nil || size == r.end {
		return err
	}
	rest := make([]byte, size-r.end)
	if _, err := r.file.ReadAt(rest, r.end); err != nil {
		return err
	}
	if err := safefile.Write(fmt.Sprintf("%s.unfinished-%d", r.path, r.Rev), rest, 0o600); err != nil {
		return err
	}
	return r.file.Truncate(r.end)
}

// rewrite replaces the file with one that has only the records that still count, and then the given ones.
func (r *reading) rewrite(records []Record) error {
	if err := r.setAsideUnfinished(); err != nil {
		return err
	}
	out := bytes.NewBuffer(make([]byte, 0, r.live+256))
	version := max(r.header.Version, versionFor(records))
	writeLine(out, header{Format: format, Version: version, ID: r.header.ID, Rev: r.Rev, Edition: rand.Text()})
	for _, slot := range r.Slots {
		if slot.Removed {
			continue
		}
		line, err := r.line(slot)
		if err != nil {
			return err
		}
		out.Write(append(bytes.TrimSpace(line), '\n'))
	}
	writeRecords(out, records, nextRev(r.Rev))
	r.file.Close() // Windows replaces no open file
	return replace(r.path, out.Bytes(), 0o600)
}
