package proc

import (
	"encoding/base64"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/mcps/mcps/internal/text/clip"
)

// A Capture is a writer that keeps the start and the end of a stream. It is
// read once the writing is over.
type Capture struct {
	half       int
	head, tail []byte
	total      int64
}

// NewCapture returns a Capture that keeps at most size bytes.
func NewCapture(size int) *Capture { return &Capture{half: (size + 1) / 2} }

// CaptureSize is the size of a Capture that can fill a result.
func CaptureSize(limit clip.Limit) int { return int(limit) * utf8.UTFMax }

func (c *Capture) Write(data []byte) (int, error) {
	c.total += int64(len(data))
	n := min(len(data), c.half-len(c.head))
	c.head = append(c.head, data[:n]...)
	// The tail may grow to twice its size, so that it is moved only now and then.
	if len(c.tail) > 2*c.half {
		c.tail = append(c.tail[:0], c.tail[len(c.tail)-c.half:]...)
	}
	c.tail = append(c.tail, data[max(n, len(data)-c.half):]...)
	return len(data), nil
}

// Bytes returns the stream, or only its start if whole is false.
func (c *Capture) Bytes() (data []byte, whole bool) {
	if c.total > int64(2*c.half) {
		return c.head, false
	}
	return slices.Concat(c.head, c.tail), true
}

// ends returns the start and the end in whole characters. Each is all of a stream that was kept whole.
func (c *Capture) ends() (head, tail []byte, whole bool) {
	head, whole = c.Bytes()
	if whole {
		return head, head, true
	}
	tail = c.tail[len(c.tail)-c.half:]
	for i := 1; i < utf8.UTFMax && len(tail) > 0 && !utf8.RuneStart(tail[0]); i++ {
		tail = tail[1:]
	}
	return Whole(head), tail, false
}

// An Excerpt is a stream as a result shows it.
type Excerpt struct {
	Text    string
	Dropped int64 // bytes left out
	Offset  int64 // where they begin
	Binary  bool
}

// Text returns the stream in at most room characters: all of it, or its two ends.
func (c *Capture) Text(room int) Excerpt {
	head, tail, whole := c.ends()
	e := Excerpt{Binary: IsBinary(head) || IsBinary(tail)}
	if isOpaque(head) {
		e.Text = fmt.Sprintf("[%d bytes of binary data]", c.total)
		e.Dropped = c.total
		return e
	}
	if whole && textSize(head) <= room {
		e.Text, _ = Text(head, room)
		return e
	}
	const gap = "\n[… %d bytes dropped …]\n"
	room = max(0, room-clip.Size(fmt.Sprintf(gap, c.total)))
	half := clip.Half.Of(room)
	start, before := Text(head, half)
	end, after := tailText(tail, room-half)
	e.Offset = int64(before)
	e.Dropped = c.total - int64(before+after)
	e.Text = start + fmt.Sprintf(gap, e.Dropped) + end
	return e
}

// Base64 returns as much of the stream's start as encodes to at most room characters.
func (c *Capture) Base64(room int) Excerpt {
	data, _ := c.Bytes()
	head, tail, _ := c.ends()
	data = data[:min(len(data), base64.StdEncoding.DecodedLen(max(0, room)))]
	return Excerpt{
		Text: base64.StdEncoding.EncodeToString(data), Binary: IsBinary(head) || IsBinary(tail),
		Offset: int64(len(data)), Dropped: c.total - int64(len(data)),
	}
}

// Output is embedded in the result of a tool that runs a command.
type Output struct {
	Stdout        string `json:"stdout"`
	Stderr        string `json:"stderr"`
	Truncated     bool   `json:"truncated,omitempty"`
	StdoutDropped int64  `json:"stdout_dropped_bytes,omitempty"`
	StderrDropped int64  `json:"stderr_dropped_bytes,omitempty"`
	Binary        bool   `json:"binary,omitempty"`
	Encoding      string `json:"encoding,omitempty"`

	// Where the dropped bytes begin.
	StdoutOffset int64 `json:"-"`
	StderrOffset int64 `json:"-"`
}

// Render fits two streams into room characters. Each may take half, and what the other leaves.
func Render(stdout, stderr *Capture, room int, asBase64 bool) Output {
	var encoding string
	excerpt := (*Capture).Text
	if asBase64 {
		excerpt = (*Capture).Base64
		encoding = "base64"
	}
	forStderr := clip.Size(excerpt(stderr, clip.Half.Of(room)).Text)
	out := excerpt(stdout, room-forStderr)
	errOut := excerpt(stderr, room-clip.Size(out.Text))
	return Output{
		Stdout: out.Text, StdoutDropped: out.Dropped, StdoutOffset: out.Offset,
		Stderr: errOut.Text, StderrDropped: errOut.Dropped, StderrOffset: errOut.Offset,
		Truncated: out.Dropped+errOut.Dropped > 0, Binary: out.Binary || errOut.Binary, Encoding: encoding,
	}
}

// BinaryNote tells a model how to get at binary output, if there is any to get.
func (o Output) BinaryNote() string {
	if o.Binary && o.Encoding == "" {
		return "The output is not all text; base64=true returns its exact bytes."
	}
	return ""
}

// Echo returns a script as a result repeats it, and the room that this leaves for output.
func Echo(script string, limit clip.Limit) (echo string, room int) {
	echo = clip.Head(script, clip.Echo.Of(limit.Room()))
	if echo != script {
		echo += "…"
	}
	return echo, limit.Room() - clip.Size(echo)
}
