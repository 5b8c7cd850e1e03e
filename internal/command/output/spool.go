package output

import (
	"fmt"
	"os"
)

// memorySize is how much a spool holds before it needs a file.
const memorySize = 64 << 10

// A spool keeps the newest bytes of a stream, in a file that is used as a ring.
type spool struct {
	size   int64 // of the ring; at least memorySize
	memory []byte
	file   *os.File
	end    int64
	err    error
}

// write never fails, so that a full disk does not disturb the command. page reports it.
func (s *spool) write(data []byte) {
	if s.err == nil {
		s.err = s.store(data)
	}
	s.end += int64(len(data))
}

func (s *spool) store(data []byte) (err error) {
	if s.file != nil {
		return s.around(data, s.end, s.file.WriteAt)
	}
	s.memory = append(s.memory, data...)
	if len(s.memory) <= memorySize {
		return nil
	}
	all := s.memory
	s.memory = nil
	s.file, err = os.CreateTemp("", "mcps-spool-*")
	if err != nil {
		return err
	}
	// Without a name it outlives no crash. Windows refuses, and is asked again in close.
	_ = os.Remove(s.file.Name())
	return s.around(all, 0, s.file.WriteAt)
}

// around reads or writes data at an offset of the stream, wrapping at the end of the ring.
func (s *spool) around(data []byte, offset int64, transfer func([]byte, int64) (int, error)) error {
	for len(data) > 0 {
		at := offset % s.size
		n, err := transfer(data[:min(int64(len(data)), s.size-at)], at)
		if err != nil {
			return err
		}
		data = data[n:]
		offset += int64(n)
	}
	return nil
}

// A Page is a part of a stream.
type Page struct {
	Data   []byte
	Offset int64 // later than was asked for, if that part has been overwritten
	End    int64 // of the stream so far
}

// Next returns the offset that follows the page.
func (p Page) Next() int64 { return p.Offset + int64(len(p.Data)) }

// page returns at most n bytes from offset on.
func (s *spool) page(offset int64, n int) (Page, error) {
	if s.err != nil {
		return Page{}, fmt.Errorf("the output was not kept: %w", s.err)
	}
	p := Page{Offset: min(max(offset, s.end-s.size), s.end), End: s.end}
	p.Data = make([]byte, min(int64(n), s.end-p.Offset))
	if s.file == nil {
		copy(p.Data, s.memory[p.Offset:])
		return p, nil
	}
	return p, s.around(p.Data, p.Offset, s.file.ReadAt)
}

func (s *spool) close() {
	if s.file != nil {
		s.file.Close()
		_ = os.Remove(s.file.Name()) // gone already, but on Windows
	}
	*s = spool{size: s.size, end: s.end, err: os.ErrClosed}
}
