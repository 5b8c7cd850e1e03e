package command

import (
	"fmt"
	"os"
	"sync"
)

// memorySize is how much a Spool holds before it needs a file.
const memorySize = 64 << 10

// A Spool keeps the newest bytes of a stream, in a file that is used as a ring.
type Spool struct {
	size    int64 // of the ring; at least memorySize
	quota   int64 // bytes accepted in all, or 0 for any number
	written func()

	mu     sync.Mutex
	memory []byte
	file   *os.File
	end    int64
	capped bool
	err    error
}

// Write never fails, so that a full disk does not disturb the command. Page reports it.
func (s *Spool) Write(data []byte) (int, error) {
	defer s.written()
	s.mu.Lock()
	defer s.mu.Unlock()
	n := len(data)
	if s.quota > 0 && s.end+int64(n) > s.quota {
		data = data[:s.quota-s.end]
		s.capped = true
	}
	if s.err == nil {
		s.err = s.store(data)
	}
	s.end += int64(len(data))
	return n, nil
}

func (s *Spool) store(data []byte) (err error) {
	at := s.end
	if s.file == nil {
		s.memory = append(s.memory, data...)
		if len(s.memory) <= memorySize {
			return nil
		}
		data = s.memory
		at = 0
		s.memory = nil
		s.file, err = os.CreateTemp("", "mcps-spool-*")
		if err != nil {
			return err
		}
		// Without a name it outlives no crash. Windows refuses, and is asked again in Close.
		_ = os.Remove(s.file.Name())
	}
	return s.around(data, at, s.file.WriteAt)
}

// around reads or writes data at an offset of the stream, wrapping at the end of the ring.
func (s *Spool) around(data []byte, offset int64, transfer func([]byte, int64) (int, error)) error {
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
	Capped bool  // the stream went on past its quota
}

// Page returns at most n bytes from offset on.
func (s *Spool) Page(offset int64, n int) (Page, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.err != nil {
		return Page{}, fmt.Errorf("the output was not kept: %w", s.err)
	}
	p := Page{Offset: min(max(offset, s.end-s.size), s.end), End: s.end, Capped: s.capped}
	p.Data = make([]byte, min(int64(n), s.end-p.Offset))
	if s.file == nil {
		copy(p.Data, s.memory[p.Offset:])
		return p, nil
	}
	return p, s.around(p.Data, p.Offset, s.file.ReadAt)
}

func (s *Spool) length() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.end
}

func (s *Spool) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file != nil {
		s.file.Close()
		_ = os.Remove(s.file.Name()) // gone already, but on Windows
	}
	s.file = nil
	s.memory = nil
	s.err = os.ErrClosed
}
