package proc

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/mcps/mcps/internal/system/background"
)

// settleTime is how long output may still arrive after a command's exit, as it does from "> >(tee log)".
const settleTime = 100 * time.Millisecond

// pipes joins a child to its streams. Those of os/exec would wait for every
// process that inherited them, or else be closed under it.
type pipes struct {
	childEnds []*os.File
	outputs   []*output
	// keyboard is our end of the terminal, if there is one, and terminal the child's.
	keyboard, terminal *os.File
	terminalName       string
}

func (p *pipes) connect(cmd *exec.Cmd, c Command) (err error) {
	if c.Terminal != nil {
		return p.connectTerminal(cmd, c)
	}
	cmd.Stdin, err = p.input(c.Stdin)
	if err != nil {
		return err
	}
	cmd.Stdout, err = p.output(c.Stdout)
	if err != nil {
		return err
	}
	if c.MergeStderr {
		cmd.Stderr = cmd.Stdout
		return nil
	}
	cmd.Stderr, err = p.output(c.Stderr)
	return err
}

func (p *pipes) connectTerminal(cmd *exec.Cmd, c Command) (err error) {
	p.keyboard, p.terminal, err = openTerminal(*c.Terminal, c.User)
	if err != nil {
		return err
	}
	p.terminalName = p.terminal.Name()
	cmd.Stdin = p.terminal
	cmd.Stdout = p.terminal
	cmd.Stderr = p.terminal
	p.follow(p.keyboard, c.Stdout)
	return nil
}

// releaseTerminal is called when the command has exited. Until then the child's end is held open, so
// that the terminal outlasts a command that redirects all three streams and later opens /dev/tty.
func (p *pipes) releaseTerminal() {
	if p.terminal != nil {
		p.terminal.Close()
	}
}

func (p *pipes) follow(from *os.File, to io.Writer) {
	o := &output{pipe: from, to: to, flushed: make(chan struct{}), ended: make(chan struct{})}
	p.outputs = append(p.outputs, o)
	background.Go(o.copy)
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
	background.Go(func() {
		_, _ = io.Copy(w, from) // the child may leave it unread
		w.Close()
	})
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
	p.childEnds = append(p.childEnds, w)
	p.follow(r, to)
	return w, nil
}

func (p *pipes) closeChildEnds() {
	for _, end := range p.childEnds {
		end.Close()
	}
}

// settle returns when all that was written before the command's exit has been passed on.
// It reports whether some process still holds the output.
func (p *pipes) settle() (held bool) {
	deadline := time.Now().Add(settleTime)
	for _, o := range p.outputs {
		if o.pipe.SetReadDeadline(deadline) == nil {
			<-o.flushed
			held = held || o.held
			continue
		}
		// The pipe has ended, or is one of Windows', which take no deadline.
		select {
		case <-o.flushed:
		case <-time.After(5 * settleTime):
			held = true
		}
	}
	return held
}

// finish passes on the last output of the leftovers, which have ended.
func (p *pipes) finish() {
	for _, o := range p.outputs {
		select {
		case <-o.ended:
		case <-time.After(5 * settleTime): // a process that we cannot trace holds it
		}
	}
	p.discard()
}

func (p *pipes) discard() {
	for _, o := range p.outputs {
		o.mu.Lock()
		o.to = io.Discard
		o.mu.Unlock()
	}
}

type output struct {
	pipe    *os.File
	flushed chan struct{}
	held    bool // can be read once flushed is closed
	ended   chan struct{}

	mu sync.Mutex
	to io.Writer
}

func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	_, _ = o.to.Write(data) // a child must not block on a writer that has failed
	return len(data), nil
}

// pump is io.Copy with a buffer that starts small, since most commands print little and a call is mostly its overhead.
func (o *output) pump() error {
	const smallest, largest = 512, 64 << 10
	buffer := make([]byte, smallest)
	for {
		n, err := o.pipe.Read(buffer)
		if n > 0 {
			_, _ = o.Write(buffer[:n]) // it cannot fail
		}
		if err != nil {
			return err
		}
		if n == len(buffer) && n < largest {
			buffer = make([]byte, largest)
		}
	}
}

func (o *output) copy() {
	defer close(o.ended)
	defer o.pipe.Close()
	err := o.pump()
	o.held = errors.Is(err, os.ErrDeadlineExceeded) && o.pipe.SetReadDeadline(time.Time{}) == nil
	if o.held {
		// On a busy machine the deadline can pass with output still in the pipe.
		_, _ = o.Write(readWaiting(o.pipe))
	}
	close(o.flushed)
	if o.held {
		// Even if nobody wants it: a leftover would die of writing to a closed pipe.
		_ = o.pump()
	}
}
