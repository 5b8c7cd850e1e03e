package proc

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"
)

// settleTime is how long output may still arrive after a command's exit, as it does from "> >(tee log)".
const settleTime = 100 * time.Millisecond

// pipes joins a child to its streams. Those of os/exec would wait for every
// process that inherited them, or else be closed under it.
type pipes struct {
	childEnds []*os.File
	outputs   []*output
}

func (p *pipes) connect(cmd *exec.Cmd, c Command) (err error) {
	cmd.Stdin, err = p.input(c.Stdin)
	if err != nil {
		return err
	}
	cmd.Stdout, err = p.output(c.Stdout)
	if err != nil {
		return err
	}
	cmd.Stderr, err = p.output(c.Stderr)
	return err
}

func (p *pipes) input(from io.Reader) (io.Reader, error) {
	if _, isFile := from.(*os.File); isFile || from == nil {
		return from, nil
	}
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p.childEnds = append(p.childEnds, r)
	go func() {
		_, _ = io.Copy(w, from) // the child may leave it unread
		w.Close()
	}()
	return r, nil
}

func (p *pipes) output(to io.Writer) (io.Writer, error) {
	if _, isFile := to.(*os.File); isFile || to == nil {
		return to, nil
	}
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	o := &output{pipe: r, to: to, flushed: make(chan struct{})}
	p.childEnds = append(p.childEnds, w)
	p.outputs = append(p.outputs, o)
	go o.copy()
	return w, nil
}

func (p *pipes) closeChildEnds() {
	for _, end := range p.childEnds {
		end.Close()
	}
}

// settle returns when all that was written before the command's exit has been passed on.
func (p *pipes) settle() {
	deadline := time.Now().Add(settleTime)
	for _, o := range p.outputs {
		if o.pipe.SetReadDeadline(deadline) == nil {
			<-o.flushed
		} else { // the pipe has ended, or is one of Windows', which take no deadline
			select {
			case <-o.flushed:
			case <-time.After(5 * settleTime):
			}
		}
		o.mu.Lock()
		o.to = io.Discard
		o.mu.Unlock()
	}
}

type output struct {
	pipe    *os.File
	flushed chan struct{}

	mu sync.Mutex
	to io.Writer
}

func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	_, _ = o.to.Write(data) // a child must not block on a writer that has failed
	return len(data), nil
}

func (o *output) copy() {
	defer o.pipe.Close()
	_, err := io.Copy(o, o.pipe)
	held := errors.Is(err, os.ErrDeadlineExceeded) && o.pipe.SetReadDeadline(time.Time{}) == nil
	if held {
		// On a busy machine the deadline can pass with output still in the pipe.
		_, _ = o.Write(readWaiting(o.pipe))
	}
	close(o.flushed)
	if held {
		// A leftover would die of writing to a closed pipe.
		_, _ = io.Copy(io.Discard, o.pipe)
	}
}
