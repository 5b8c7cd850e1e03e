// Package atspi reads and sets the widgets of other programs, over the accessibility bus.
package atspi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/godbus/dbus/v5"

	"github.com/mcps/mcps/internal/mcp/settings"
)

const (
	prefix = "org.a11y.atspi."
	// timeout is how long a program has to answer one question.
	timeout = 3 * time.Second
	// inFlight bounds the open questions, which a bus limits too.
	inFlight = 32
)

// A Bus is a connection to the accessibility bus.
type Bus struct {
	conn       *dbus.Conn
	slots      chan struct{}
	unanswered atomic.Int64 // questions that timed out
}

// A Ref names a widget for as long as it exists.
type Ref struct {
	Owner string
	Path  dbus.ObjectPath
}

// Connect finds the bus at the address that the display advertises, or else through the session's bus.
func Connect(ctx context.Context, advertised string, env settings.Environ) (*Bus, error) {
	if bus, err := dial(cmp.Or(env.Get("AT_SPI_BUS_ADDRESS"), advertised)); err == nil {
		return bus, nil
	}
	session, err := dial(cmp.Or(env.Get("DBUS_SESSION_BUS_ADDRESS"), "unix:path="+env.Get("XDG_RUNTIME_DIR")+"/bus"))
	if err != nil {
		return nil, errors.New(
			"there is no session bus; install dbus-daemon and at-spi2-core, and pass DBUS_SESSION_BUS_ADDRESS to the server",
		)
	}
	defer session.Close()
	var address string
	if err := session.ask(ctx, Ref{"org.a11y.Bus", "/org/a11y/bus"}, "org.a11y.Bus.GetAddress").Store(&address); err != nil {
		return nil, fmt.Errorf("there is no accessibility bus; install at-spi2-core: %w", err)
	}
	return dial(address)
}

func dial(address string) (*Bus, error) {
	conn, err := dbus.Connect(address)
	if err != nil {
		return nil, err
	}
	return &Bus{conn: conn, slots: make(chan struct{}, inFlight)}, nil
}

// Close ends the connection.
func (b *Bus) Close() { b.conn.Close() }

// Connected reports whether the bus is still there.
func (b *Bus) Connected() bool { return b.conn.Connected() }

func (b *Bus) ask(ctx context.Context, r Ref, method string, args ...any) *dbus.Call {
	b.slots <- struct{}{}
	defer func() { <-b.slots }()
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	call := b.conn.Object(r.Owner, r.Path).CallWithContext(ctx, method, 0, args...)
	if call.Err != nil && ctx.Err() != nil {
		b.unanswered.Add(1)
	}
	return call
}

// get calls a method. A widget that has gone, or lacks the method, gives the zero value.
func get[T any](ctx context.Context, b *Bus, r Ref, method string, args ...any) (value T) {
	_ = b.ask(ctx, r, prefix+method, args...).Store(&value)
	return value
}

// property is get for a property.
func property[T any](ctx context.Context, b *Bus, r Ref, of, name string) (value T) {
	_ = b.ask(ctx, r, "org.freedesktop.DBus.Properties.Get", prefix+of, name).Store(&value)
	return value
}
