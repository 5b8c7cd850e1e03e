package ha

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/system/background"
)

const (
	// mirrorLife is how long one subscription lasts. The next question starts another, so an idle server keeps none.
	mirrorLife = 10 * time.Minute
	// pongWait is how long a connection may be silent before the states are downloaded instead.
	pongWait = 3 * time.Second
)

// live holds the mirror, if there is one.
type live struct {
	web     *httpclient.Client
	timeout time.Duration // for the start of a mirror

	mu      sync.Mutex // held for a whole question
	mirror  *mirror
	retryAt time.Time // after a start has failed
}

// A mirror keeps every state by a subscription. Home Assistant sends its messages
// in order, so once a ping is answered, every change from before the ping has arrived.
type mirror struct {
	socket *socket
	stop   context.CancelFunc
	// answers gets the states at each pong, and is closed when the connection has ended.
	answers chan []State

	// These belong to follow.
	states map[string]State
	sorted []State // nil once an entity has come or gone
	shared bool    // sorted has been given out, and must be copied before it is changed
}

// mirrored returns the states as of now, unless they have to be downloaded.
func (c *Client) mirrored(ctx context.Context) ([]State, bool) {
	l := &c.live
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.mirror != nil {
		if states, ok := l.mirror.ask(ctx, min(pongWait, l.timeout)); ok {
			return states, true
		}
		l.drop()
	}
	if ctx.Err() != nil || time.Now().Before(l.retryAt) {
		return nil, false
	}
	l.mirror = c.subscribe(ctx)
	if l.mirror != nil {
		if states, ok := l.mirror.ask(ctx, l.timeout); ok {
			return states, true
		}
		l.drop()
	}
	if ctx.Err() == nil {
		l.retryAt = time.Now().Add(cacheLife)
	}
	return nil, false
}

func (l *live) drop() {
	if l.mirror != nil {
		l.mirror.stop()
		l.mirror = nil
	}
}

// Close ends the subscription to the states.
func (c *Client) Close() error {
	c.live.mu.Lock()
	defer c.live.mu.Unlock()
	c.live.drop()
	return nil
}

// subscribe returns nil if it fails. A download then gives the states, or the reason.
func (c *Client) subscribe(ctx context.Context) *mirror {
	// The connection outlives this call, but only once it stands.
	life, stop := context.WithTimeout(context.WithoutCancel(ctx), mirrorLife)
	starting, started := context.WithTimeout(ctx, c.live.timeout)
	defer started()
	defer context.AfterFunc(starting, background.Safe(stop))()
	s, err := c.connect(life, c.live.web)
	if err != nil {
		stop()
		return nil
	}
	if s.ask(life, "subscribe_entities", nil, new(any)) != nil {
		s.close()
		stop()
		return nil
	}
	m := &mirror{socket: s, stop: stop, answers: make(chan []State, 1)}
	background.Go(func() { m.follow(life) })
	return m
}

// ask must not be repeated after it has failed, since a late pong would pass for the next.
func (m *mirror) ask(ctx context.Context, wait time.Duration) (states []State, ok bool) {
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	m.socket.lastID++
	if m.socket.write(ctx, fields{"id": m.socket.lastID, "type": "ping"}) != nil {
		return nil, false
	}
	select {
	case states, ok = <-m.answers:
	case <-ctx.Done():
	}
	return states, ok
}

// follow ends at anything that it does not understand, since the states might then be wrong.
func (m *mirror) follow(ctx context.Context) {
	defer close(m.answers)
	defer m.socket.close()
	for {
		next, err := m.socket.read(ctx)
		switch {
		case err == nil && next.Type == "event" && m.apply(next.Event):
		case err == nil && next.Type == "pong" && m.states != nil && len(m.answers) == 0:
			m.answers <- m.snapshot()
		default:
			return
		}
	}
}

func (m *mirror) snapshot() []State {
	if m.sorted == nil {
		m.sorted = slices.SortedFunc(maps.Values(m.states), func(a, b State) int { return strings.Compare(a.ID, b.ID) })
	}
	m.shared = true
	return m.sorted
}

// A shortState is a state, or the parts of one that have changed, as a subscription sends it.
type shortState struct {
	State      *string        `json:"s"`
	Attributes map[string]any `json:"a"`
	Changed    float64        `json:"lc"` // in seconds since 1970
	Updated    float64        `json:"lu"` // left out if it is the same
}

func (m *mirror) apply(raw json.RawMessage) bool {
	var event struct {
		Added   map[string]shortState `json:"a"`
		Removed []string              `json:"r"`
		Changed map[string]struct {
			Set   shortState `json:"+"`
			Unset struct {
				Attributes []string `json:"a"`
			} `json:"-"`
		} `json:"c"`
	}
	if json.Unmarshal(raw, &event) != nil {
		return false
	}
	if m.states == nil {
		m.states = make(map[string]State, len(event.Added))
	}
	for id, short := range event.Added {
		m.put(short.onto(State{ID: id}))
	}
	for id, change := range event.Changed {
		old, known := m.states[id]
		if !known {
			return false
		}
		s := change.Set.onto(old)
		for _, name := range change.Unset.Attributes {
			delete(s.Attributes, name)
		}
		m.put(s)
	}
	for _, id := range event.Removed {
		delete(m.states, id)
		m.sorted = nil
	}
	return true
}

func (m *mirror) put(s State) {
	m.states[s.ID] = s
	i, found := slices.BinarySearchFunc(m.sorted, s.ID, func(s State, id string) int { return strings.Compare(s.ID, id) })
	if !found {
		m.sorted = nil
		return
	}
	if m.shared {
		m.sorted = slices.Clone(m.sorted)
		m.shared = false
	}
	m.sorted[i] = s
}

// onto returns a state with the parts applied, and with attributes of its own.
func (short shortState) onto(s State) State {
	attributes := make(map[string]any, len(s.Attributes)+len(short.Attributes))
	maps.Copy(attributes, s.Attributes)
	maps.Copy(attributes, short.Attributes)
	s.Attributes = attributes
	if short.State != nil {
		s.State = *short.State
	}
	if short.Changed != 0 {
		s.LastChanged = time.UnixMicro(int64(short.Changed * 1e6))
		s.LastUpdated = s.LastChanged
	}
	if short.Updated != 0 {
		s.LastUpdated = time.UnixMicro(int64(short.Updated * 1e6))
	}
	return s
}
