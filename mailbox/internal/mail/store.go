// Package mail carries messages between agents: the rules, and the file and the
// database that either can hold them.
package mail

import (
	"context"
	"errors"
)

// A Message is one recipient's copy of what was sent, as it is stored and shown.
type Message struct {
	ID        string `json:"id"`
	Sender    string `json:"sender"`
	Recipient string `json:"recipient"`
	Content   string `json:"content"`
	Timestamp string `json:"timestamp"`
	Read      bool   `json:"read"`
	ReplyTo   string `json:"reply_to,omitempty"`
	// Recipients names everyone who got a copy, if there were several. For a message to everyone it is just that mark.
	Recipients []string `json:"recipients,omitempty"`
}

// Key implements jsonfile.Record.
func (m Message) Key() string { return m.ID }

// Check implements jsonfile.Record.
func (m Message) Check() error {
	if m.ID == "" {
		return errors.New("a message has no id")
	}
	return nil
}

// A Filter selects messages. An empty name matches any.
type Filter struct {
	Recipient, Sender string
	UnreadOnly        bool
}

// A route counts the stored messages from one agent to another.
type route struct {
	Recipient, Sender string
	Total, Unread     int
}

func (f Filter) covers(recipient, sender string) bool {
	return (f.Recipient == "" || f.Recipient == recipient) && (f.Sender == "" || f.Sender == sender)
}

func (f Filter) count(routes []route) (n int) {
	for _, r := range routes {
		switch {
		case !f.covers(r.Recipient, r.Sender):
		case f.UnreadOnly:
			n += r.Unread
		default:
			n += r.Total
		}
	}
	return n
}

// A visit says when an agent last used the mailbox.
type visit struct {
	Name     string `json:"name"`
	LastSeen string `json:"last_seen"`
}

func (v visit) Key() string  { return v.Name }
func (v visit) Check() error { return nil }

type work = func(context.Context, tx) error

type store interface {
	view(ctx context.Context, w work) error
	// update saves all that w did, or nothing; w may be run more than once. One agent's updates take turns.
	update(ctx context.Context, agent string, w work) error
	watch(ctx context.Context, recipient string, changed func())
	checkIn(ctx context.Context, v visit) error
	visits(ctx context.Context) ([]visit, error)
	// Describe checks the store, for doctor.
	Describe(ctx context.Context) (string, error)
	Close() error
}

// A tx stores and finds messages, and knows no rules.
type tx interface {
	// get may return several messages for one id: older writers could repeat them.
	get(ctx context.Context, ids ...string) ([]Message, error)
	// find passes on up to limit matches, oldest first, while take accepts them.
	find(ctx context.Context, f Filter, offset, limit int, take func(Message) bool) error
	// routes counts the mail to a recipient, or to all.
	routes(ctx context.Context, recipient string) ([]route, error)
	// active reports whether the name has sent a stored message, or has read one.
	active(ctx context.Context, name string) (bool, error)
	// add stores a message, unless its id is taken.
	add(ctx context.Context, m Message) (bool, error)
	// addAll stores messages whose ids are free.
	addAll(ctx context.Context, all []Message) error
	mark(ctx context.Context, recipient string, read bool, ids ...string) error
	remove(ctx context.Context, recipient, id string) error
}
