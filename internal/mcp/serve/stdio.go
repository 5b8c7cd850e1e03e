package serve

import (
	"context"
	"io"
	"time"

	"github.com/mcps/mcps/internal/mcp/stdio"
)

const (
	// drainTime is how long calls may still run after the end of input.
	drainTime = 2 * time.Second
	// cancelTime is how long cancelled calls get to end their children and answer.
	cancelTime = 4 * time.Second
)

// serve speaks the protocol on a pair of streams until the input or ctx ends.
func (in *instance[Config]) serve(ctx context.Context, input io.Reader, output io.Writer) error {
	return in.running(ctx, func(h *Host) error { return in.speak(ctx, h, input, output) })
}

func (in *instance[Config]) speak(ctx context.Context, h *Host, input io.Reader, output io.Writer) error {
	conn := stdio.New(input, output)
	defer conn.Close()
	if _, err := h.MCP.Connect(context.WithoutCancel(ctx), conn, nil); err != nil {
		return err
	}
	select {
	case <-ctx.Done():
	case <-conn.Ended():
		select {
		case <-conn.Idle():
		case <-time.After(drainTime):
		case <-ctx.Done():
		}
	}
	h.stop(errShuttingDown)
	select {
	case <-conn.Idle():
	case <-time.After(cancelTime):
		in.env.Log.Warn("ending with calls that did not stop when cancelled")
	}
	return nil
}
