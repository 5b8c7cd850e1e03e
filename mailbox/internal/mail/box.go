package mail

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/mcps/mcps/internal/store/await"
)

// A Box is the mail as one agent may use it, in either store. With no agent it
// is an observer's, and shows everyone's mail.
type Box struct {
	store
	agent      string
	checkedIn  atomic.Int64 // Unix time
	unrecorded bool
}

// A Query asks for a page of the inbox.
type Query struct {
	Sender        string
	UnreadOnly    bool
	Offset, Limit int
	MarkRead      bool
	// A page ends before its messages' sizes add up to more than Room, but holds at least one.
	Room int
	Size func(Message) int
}

// An Inbox is the answer to a Query.
type Inbox struct {
	Messages []Message // as they were before any marking
	Total    int       // that match
	All      int       // whatever the filters
	Unread   int       // whatever the filters, after any marking
}

// Read returns a page of the inbox, oldest first.
func (b *Box) Read(ctx context.Context, q Query) (in Inbox, err error) {
	read := func(ctx context.Context, t tx) (err error) {
		in, err = b.read(ctx, t, q)
		return err
	}
	if q.MarkRead {
		err = b.update(ctx, b.agent, read)
	} else {
		err = b.view(ctx, read)
	}
	if err != nil {
		return Inbox{}, err
	}
	b.noteVisit(ctx)
	return in, nil
}

func (b *Box) read(ctx context.Context, t tx, q Query) (Inbox, error) {
	routes, err := t.routes(ctx, b.agent)
	f := Filter{b.agent, q.Sender, q.UnreadOnly}
	in := Inbox{Total: f.count(routes), All: Filter{}.count(routes), Unread: Filter{UnreadOnly: true}.count(routes)}
	if err != nil || q.Offset >= in.Total {
		return in, err
	}
	var unread []string
	err = t.find(ctx, f, q.Offset, min(q.Limit, in.Total-q.Offset), func(m Message) bool {
		q.Room -= q.Size(m)
		if q.Room < 0 && len(in.Messages) > 0 {
			return false
		}
		in.Messages = append(in.Messages, m)
		if !m.Read {
			unread = append(unread, m.ID)
		}
		return true
	})
	if err != nil || !q.MarkRead {
		return in, err
	}
	in.Unread -= len(unread)
	return in, t.mark(ctx, b.agent, true, unread...)
}

// Wait is Read, repeated until it finds something or timeout has passed.
func (b *Box) Wait(ctx context.Context, q Query, timeout time.Duration) (in Inbox, err error) {
	watch := func(ctx context.Context, changed func()) { b.watch(ctx, b.agent, changed) }
	err = await.Until(ctx, timeout, watch, func() (_ bool, err error) {
		in, err = b.Read(ctx, q)
		return len(in.Messages) > 0, err
	})
	return in, err
}

// Get returns a message that the agent sent or received.
func (b *Box) Get(ctx context.Context, id string) (m Message, err error) {
	err = b.view(ctx, func(ctx context.Context, t tx) (err error) {
		m, err = b.one(ctx, t, id, true)
		return err
	})
	return m, err
}

// Mark makes a received message read or unread.
func (b *Box) Mark(ctx context.Context, id string, read bool) error {
	return b.change(ctx, id, func(ctx context.Context, t tx) error { return t.mark(ctx, b.agent, read, id) })
}

// Delete removes a received message.
func (b *Box) Delete(ctx context.Context, id string) error {
	return b.change(ctx, id, func(ctx context.Context, t tx) error { return t.remove(ctx, b.agent, id) })
}

func (b *Box) change(ctx context.Context, id string, w work) error {
	return b.update(ctx, b.agent, func(ctx context.Context, t tx) error {
		if _, err := b.one(ctx, t, id, false); err != nil {
			return err
		}
		return w(ctx, t)
	})
}

// one returns a message that the agent received or, with orSent, one that it sent or may observe.
func (b *Box) one(ctx context.Context, t tx, id string, orSent bool) (Message, error) {
	found, err := t.get(ctx, id)
	if err != nil {
		return Message{}, err
	}
	i := slices.IndexFunc(found, func(m Message) bool {
		return m.Recipient == b.agent || orSent && (m.Sender == b.agent || b.agent == "")
	})
	switch {
	case i >= 0:
		return found[i], nil
	case len(found) > 0:
		return Message{}, fmt.Errorf("message %q is not addressed to you (%s); read_messages shows yours", id, b.agent)
	}
	return Message{}, fmt.Errorf("no message has the id %.200q; read_messages shows the ids", id)
}
