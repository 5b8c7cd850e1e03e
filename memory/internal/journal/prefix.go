package journal

import (
	"hash/crc32"
	"io"
	"os"
	"time"

	"github.com/mcps/mcps/internal/store/safefile"
)

const (
	// checkRate is the most bytes a second that are read again to look for an edit. A file of 64 KiB
	// can be checked every millisecond, and one of 100,000 notes about three times a second.
	checkRate = 64 << 20
	// coarsestClock is the step of the coarsest file times. A second change within it may not show in them.
	coarsestClock = 2 * time.Second
)

// A prefix is the part of a file that has been read. It tells a file that others
// have only appended to from one that was compacted, edited or restored.
type prefix struct {
	end                int64
	whole, first, last span // the last two are lines
	broken             bool // a record was not where it had been

	checkedAt time.Time
	settled   os.FileInfo // the file when it was last checked, if it had been at rest
}

type span struct {
	offset, size int64
	crc          uint32
}

func (p *prefix) extend(line []byte) {
	p.last = span{p.end, int64(len(line)), crc32.ChecksumIEEE(line)}
	if p.end == 0 {
		p.first = p.last
		p.checkedAt = time.Now()
	}
	p.end += int64(len(line))
	p.whole = span{0, p.end, crc32.Update(p.whole.crc, crc32.IEEETable, line)}
}

// continuesIn reports whether file still begins with the prefix. An edit that moves no line may be seen a moment late.
func (p *prefix) continuesIn(file *os.File, info os.FileInfo) bool {
	if p.end == 0 || p.broken || !p.first.isIn(file) || !p.last.isIn(file) {
		return false
	}
	if safefile.Unchanged(p.settled, info) || time.Since(p.checkedAt).Seconds()*checkRate < float64(p.end) {
		return true
	}
	p.broken = !p.whole.isIn(file)
	p.checkedAt = time.Now()
	if time.Since(info.ModTime()) > coarsestClock {
		p.settled = info
	}
	return !p.broken
}

func (s span) isIn(file *os.File) bool {
	sum := crc32.NewIEEE()
	n, err := io.CopyBuffer(sum, io.NewSectionReader(file, s.offset, s.size), make([]byte, min(s.size, 1<<18)))
	return err == nil && n == s.size && sum.Sum32() == s.crc
}
