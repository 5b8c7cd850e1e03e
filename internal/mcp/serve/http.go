package serve

import (
	"context"
	"io"
)

func (in *instance[Config]) serveHTTP(ctx context.Context, notices io.Writer) error {
	return in.running(ctx, func(h *Host) error {
		return in.env.Site.Serve(ctx, h.MCP, func() { h.stop(errShuttingDown) }, notices)
	})
}
