package httpclient

import (
	"context"
	"io"
	"net/http"

	"github.com/mcps/mcps/internal/system/background"
)

// An upgradedBody is a connection that has switched protocols, as to WebSocket.
type upgradedBody struct {
	*cappedBody
	connection io.Writer
}

func (b upgradedBody) Write(p []byte) (int, error) {
	n, err := b.connection.Write(p)
	if err != nil {
		err = b.explain(err)
	}
	return n, err
}

// upgraded returns the connection behind a reply that agrees to a switch of protocols that we asked for.
// The timeout and the size cap hold for the connection's whole life.
func (x *exchange) upgraded(ctx context.Context, resp *http.Response) (io.ReadWriteCloser, bool) {
	connection, writable := resp.Body.(io.ReadWriteCloser)
	if resp.StatusCode != http.StatusSwitchingProtocols || !writable || x.Header.Get("Upgrade") == "" {
		return nil, false
	}
	// net/http stops watching the context once it has handed the connection over.
	context.AfterFunc(ctx, background.Safe(func() { connection.Close() }))
	explain := func(err error) error { return x.failed(ctx, err) }
	body := &cappedBody{decoded: connection, raw: connection, left: x.MaxReply, end: x.end, explain: explain}
	return upgradedBody{body, connection}, true
}
