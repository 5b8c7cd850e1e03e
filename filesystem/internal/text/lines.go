package text

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"math"
)

const chunkSize = 32 << 10

// Lines reads a file line by line in fixed memory, however long the lines are.
type Lines struct {
	// Passed is the number of lines that have been read or skipped.
	Passed int

	reader *bufio.Reader
}

// NewLines starts at the top of a file, which fails with ErrBinary if it is not text.
func NewLines(file io.ReaderAt) (*Lines, error) {
	size := chunkSize
	if content, ok := file.(*bytes.Reader); ok {
		size = min(size, int(content.Size())+1)
	}
	reader := bufio.NewReaderSize(io.NewSectionReader(file, 0, math.MaxInt64), size)
	start, err := reader.Peek(min(size, SampleSize))
	if encoding := Detect(start); encoding != UTF8 {
		reader = bufio.NewReaderSize(encoding.Reader(reader), chunkSize)
		start, err = reader.Peek(SampleSize)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if IsBinary(start) {
		return nil, ErrBinary
	}
	return &Lines{reader: reader}, nil
}

// SkipTo moves on until Passed is n, or the file ends.
func (l *Lines) SkipTo(ctx context.Context, n int) error {
	for inLine := false; l.Passed < n; {
		_, err := l.reader.Peek(1) // fills the buffer
		if errors.Is(err, io.EOF) {
			if inLine {
				l.Passed++
			}
			return nil
		}
		if err := errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		chunk, _ := l.reader.Peek(l.reader.Buffered())
		if count := bytes.Count(chunk, []byte{'\n'}); l.Passed+count < n {
			l.Passed += count
			inLine = chunk[len(chunk)-1] != '\n'
			_, _ = l.reader.Discard(len(chunk))
			continue
		}
		for ; l.Passed < n; l.Passed++ {
			_, _ = l.reader.ReadSlice('\n') // all of these lines are in the buffer
		}
	}
	return nil
}

// Next returns at most size bytes of the next line, from its byte column on,
// and the length of the whole line without its end. After the last it returns io.EOF.
func (l *Lines) Next(ctx context.Context, column, size int) (part []byte, length int, err error) {
	var last byte
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		if ctx.Err() != nil {
			return nil, 0, ctx.Err()
		}
		var piece []byte
		piece, err = l.reader.ReadSlice('\n')
		if err == nil {
			piece = piece[:len(piece)-1]
		}
		wanted := piece[min(max(column-length, 0), len(piece)):]
		part = append(part, wanted[:min(len(wanted), size-len(part))]...)
		length += len(piece)
		if len(piece) > 0 {
			last = piece[len(piece)-1]
		}
	}
	if err != nil && (length == 0 || !errors.Is(err, io.EOF)) {
		return nil, 0, err
	}
	if err == nil && last == '\r' {
		length--
	}
	l.Passed++
	return part[:min(len(part), max(length-column, 0))], length, nil
}
