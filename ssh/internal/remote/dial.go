package remote

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/system/background"
	"github.com/mcps/mcps/internal/system/proc"
	"github.com/mcps/mcps/ssh/internal/hostkeys"
)

// A Dialer makes connections.
type Dialer struct {
	Environ    settings.Environ
	Passphrase string
	Runner     *proc.Runner // for ProxyCommand
	hostKeys   hostkeys.Store
}

// dial logs in to a target. The notes are about host keys that it has come to trust.
func (d *Dialer) dial(ctx context.Context, t *Target) (client *ssh.Client, notes []string, err error) {
	if seconds, _ := strconv.Atoi(t.Options.Get("connecttimeout")); seconds > 0 {
		var cancel context.CancelFunc
		cause := fmt.Errorf("no answer within the ConnectTimeout of %d s", seconds)
		ctx, cancel = context.WithTimeoutCause(ctx, time.Duration(seconds)*time.Second, cause)
		defer cancel()
	}
	var jump *ssh.Client
	if t.Jump != nil {
		jump, notes, err = d.dial(ctx, t.Jump)
		if err != nil {
			return nil, notes, fmt.Errorf("jump host: %w", err)
		}
	}
	client, note, err := d.tryKeyTypes(ctx, t, jump)
	if note != "" {
		notes = append(notes, note)
	}
	if err != nil {
		if jump != nil {
			jump.Close()
		}
		return nil, notes, fmt.Errorf("cannot connect to %s: %w", t, err)
	}
	if jump != nil {
		through := client
		background.Go(func() {
			_ = through.Wait() // however it ends, the tunnel is no longer needed
			jump.Close()
		})
	}
	return client, notes, nil
}

// tryKeyTypes asks for each of the host's keys in turn until one is pinned, since a fingerprint does not tell its type.
func (d *Dialer) tryKeyTypes(ctx context.Context, t *Target, jump *ssh.Client) (*ssh.Client, string, error) {
	defaults := slices.Concat([]string{ssh.KeyAlgoED25519}, ssh.SupportedAlgorithms().HostKeys, []string{ssh.KeyAlgoRSA})
	algorithms, err := t.HostKeys.Algorithms(t.Options.Algorithms("hostkeyalgorithms", defaults))
	if err != nil {
		return nil, "", err
	}
	var unpinned error
	for len(algorithms) > 0 {
		client, note, err := d.handshake(ctx, t, jump, algorithms)
		pin, ok := errors.AsType[hostkeys.PinError](err)
		if _, exhausted := errors.AsType[*ssh.AlgorithmNegotiationError](err); exhausted && unpinned != nil {
			break
		} else if !ok {
			return client, note, err
		}
		if unpinned == nil {
			unpinned = pin
		}
		algorithms = slices.DeleteFunc(algorithms, func(name string) bool { return hostkeys.KeyType(name) == pin.Offered.Type() })
	}
	if unpinned == nil {
		return nil, "", errors.New("HostKeyAlgorithms leaves no algorithm to use")
	}
	return nil, "", unpinned
}

func (d *Dialer) handshake(ctx context.Context, t *Target, jump *ssh.Client, algorithms []string) (*ssh.Client, string, error) {
	conn, err := d.transport(ctx, t, jump)
	if err != nil {
		return nil, "", causeOr(ctx, err)
	}
	type verdict struct {
		note string
		err  error
	}
	var checked atomic.Pointer[verdict] // the callback runs again at each later key exchange
	l := &login{dialer: d, target: t}
	defer l.close()
	config := &ssh.ClientConfig{
		User: t.User, Auth: l.methods(ctx), HostKeyAlgorithms: algorithms,
		HostKeyCallback: func(_ string, _ net.Addr, key ssh.PublicKey) error {
			note, err := d.hostKeys.Check(t.HostKeys, key)
			checked.Store(&verdict{note, err})
			return err
		},
	}
	config.SetDefaults()
	config.Ciphers = t.Options.Algorithms("ciphers", config.Ciphers)
	config.MACs = t.Options.Algorithms("macs", config.MACs)
	config.KeyExchanges = t.Options.Algorithms("kexalgorithms", config.KeyExchanges)

	disarm := context.AfterFunc(ctx, background.Safe(func() {
		conn.Close()
		if jump != nil { // closing a tunnel takes its answer
			jump.Close()
		}
	}))
	session, channels, requests, err := ssh.NewClientConn(conn, t.Address(), config)
	key := checked.Load()
	inTime := disarm()
	switch {
	case !inTime:
		return nil, "", fmt.Errorf("%w, before the login was complete", context.Cause(ctx))
	case err == nil:
		return ssh.NewClient(session, channels, requests), key.note, nil
	case key == nil:
		if proxy, ok := conn.(*proxyConn); ok {
			err = proxy.explain(err)
		}
		return nil, "", err
	case key.err != nil:
		return nil, "", key.err
	}
	return nil, key.note, l.refusal(err)
}

func (d *Dialer) transport(ctx context.Context, t *Target, jump *ssh.Client) (net.Conn, error) {
	if jump != nil {
		return jump.DialContext(ctx, "tcp", t.Address())
	}
	if command := t.Options.Get("proxycommand"); command != "" {
		return d.startProxy(ctx, t.Options.Expand(command))
	}
	network := "tcp"
	if t.Options.Is("addressfamily", "inet") {
		network = "tcp4"
	} else if t.Options.Is("addressfamily", "inet6") {
		network = "tcp6"
	}
	return new(net.Dialer).DialContext(ctx, network, t.Address())
}

// causeOr prefers the reason why the context has ended to the error that this caused.
func causeOr(ctx context.Context, err error) error {
	if deadline, ok := ctx.Deadline(); ok && !time.Now().Before(deadline) {
		<-ctx.Done() // a socket's deadline can pass just before the context's
	}
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}
