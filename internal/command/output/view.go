package output

import (
	"bytes"

	"github.com/mcps/mcps/internal/system/proc"
)

// maxFrames is how much of an unfinished line is held back, in case a later frame replaces it.
const maxFrames = 8 << 10

// A view gathers a stretch of a stream for a result, with each progress bar as its last frame.
// The frames go before the two ends are chosen, so that they cannot crowd out real lines.
type view struct {
	capture *proc.Capture
	size    int   // of the capture
	start   int64 // in the stream
	exact   bool  // every byte is wanted

	line      []byte // unfinished
	inBar     bool   // that line has lost frames already
	shown     int64  // bytes given to the capture
	skips     []skip
	collapsed bool
}

// A skip is a run of frames that was left out, at a position of the capture.
type skip struct{ at, size int64 }

func (v *view) write(data []byte) {
	if v.exact {
		v.show(data)
		return
	}
	// Most output has no carriage return, and its lines need not be looked at one by one.
	if end := bytes.LastIndexByte(data, '\n') + 1; end > 0 && bytes.IndexByte(data, '\r') < 0 {
		first := bytes.IndexByte(data, '\n') + 1
		v.add(data[:first])
		v.show(data[first:end])
		data = data[end:]
	}
	for part := range bytes.Lines(data) {
		v.add(part)
	}
}

// add takes a part of one line.
func (v *view) add(part []byte) {
	v.line = append(v.line, part...)
	ended := bytes.HasSuffix(part, []byte("\n"))
	if !ended && len(v.line) <= maxFrames {
		return
	}
	v.dropFrames()
	if ended || len(v.line) > maxFrames/2 {
		v.show(v.line)
		v.line = v.line[:0]
		v.inBar = false
	}
}

// dropFrames leaves the last frame of the line that has any text.
func (v *view) dropFrames() {
	start := len(v.line)
	for {
		end := start
		start = bytes.LastIndexByte(v.line[:end], '\r')
		if start < 0 {
			return
		}
		if len(bytes.TrimSpace(proc.Plain(v.line[start:end]))) > 0 {
			break
		}
	}
	frames := v.line[:start+1]
	// One return in a line is more likely a stray from a Windows file, which the reader needs to see.
	if !v.inBar && bytes.Count(frames, []byte("\r")) < 2 || proc.IsBinary(frames) {
		return
	}
	v.noteSkip(int64(len(frames)))
	v.line = append(v.line[:0], v.line[len(frames):]...)
	v.inBar = true
	v.collapsed = true
}

func (v *view) noteSkip(size int64) {
	last := len(v.skips) - 1
	switch {
	case v.shown > int64(v.size): // only offsets in the capture's start are ever asked for
	case last >= 0 && v.skips[last].at == v.shown:
		v.skips[last].size += size
	default:
		v.skips = append(v.skips, skip{v.shown, size})
	}
}

func (v *view) show(data []byte) {
	_, _ = v.capture.Write(data) // it cannot fail
	v.shown += int64(len(data))
}

func (v *view) finish() *proc.Capture {
	v.dropFrames()
	v.show(v.line)
	v.line = nil
	return v.capture
}

// offsetOf turns a position in the capture into one in the stream.
func (v *view) offsetOf(position int64) int64 {
	offset := v.start + position
	for _, s := range v.skips {
		if s.at <= position {
			offset += s.size
		}
	}
	return offset
}
