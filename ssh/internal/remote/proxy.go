package remote

import (
	"context"
	"fmt"
	"net"
	"strings"

	"github.com/mcps/mcps/internal/system/background"
	"github.com/mcps/mcps/internal/system/proc"
)

// A proxyConn is a connection through the input and output of a ProxyCommand.
type proxyConn struct {
	net.Conn
	process *proc.Process
	stderr  *proc.Capture
}

func (d *Dialer) startProxy(ctx context.Context, command string) (net.Conn, error) {
	ours, theirs := net.Pipe()
	c := &proxyConn{Conn: ours, stderr: proc.NewCapture(1000)}
	var err error
	c.process, err = d.Runner.Start(context.WithoutCancel(ctx), proc.Command{
		Args: []string{"sh", "-c", command}, Env: d.Environ, Leftovers: proc.StopLeftovers,
		Stdin: theirs, Stdout: theirs, Stderr: c.stderr,
	})
	if err != nil {
		return nil, fmt.Errorf("ProxyCommand: %w", err)
	}
	background.Go(func() {
		<-c.process.Done()
		theirs.Close()
	})
	return c, nil
}

func (c *proxyConn) Close() error {
	background.Go(func() { c.process.Stop() })
	return c.Conn.Close()
}

// explain adds what the command said to the error of a connection that has ended.
func (c *proxyConn) explain(err error) error {
	c.process.Stop()
	return fmt.Errorf("%w; its ProxyCommand said %q", err, strings.TrimSpace(c.stderr.Text(1000).Text))
}
