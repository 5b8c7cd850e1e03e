package mail

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/store/field"
	"github.com/mcps/mcps/internal/store/jsonfile"
)

// Everyone is the recipient that stands for all the known agents but the sender.
const Everyone = "*"

const (
	maxContent    = 1_000_000
	maxRecipients = 100
	maxEveryone   = 1000
	// maxCopies is the most bytes of content, as JSON, in all the copies of a message.
	maxCopies = 32 << 20
)

// A Draft is a message to send. A reply with no recipients goes to the other party.
type Draft struct {
	Recipients       []string
	Content, ReplyTo string
}

func (d Draft) check() error {
	if len(d.Recipients) == 0 && d.ReplyTo == "" {
		return errors.New(`"recipient" is required; list_agents shows the names`)
	}
	if len(d.Recipients) > maxRecipients {
		return fmt.Errorf("a message can have at most %d recipients", maxRecipients)
	}
	for _, name := range d.Recipients {
		if err := field.Required("recipient", name, field.MaxName); err != nil {
			return err
		}
	}
	return field.Required("content", d.Content, maxContent)
}

// checkSize refuses a message whose copies would be too large, before any is made.
func (d Draft) checkSize() error {
	size := len(jsontree.Encode(d.Content))
	if size*len(d.Recipients) <= maxCopies {
		return nil
	}
	return fmt.Errorf("nothing was sent: %d copies of this content would pass the limit of %d MiB; "+
		"send it to at most %d agents at a time, or send the path of a file", len(d.Recipients), maxCopies>>20, maxCopies/size)
}

// everyone returns the names with Everyone spelled out.
func (b *Box) everyone(ctx context.Context, names []string) ([]string, error) {
	agents, err := b.Agents(ctx)
	if err != nil {
		return nil, err
	}
	for _, a := range agents {
		if a.Name != b.agent {
			names = append(names, a.Name)
		}
	}
	names = slices.DeleteFunc(field.Distinct(names), func(name string) bool { return name == Everyone })
	switch {
	case len(names) == 0:
		return nil, errors.New("nothing was sent, because no other agent has used this mailbox yet; give the recipients by name")
	case len(names) > maxEveryone:
		return nil, fmt.Errorf("nothing was sent: there are %d agents, and %q reaches at most %d", len(names), Everyone, maxEveryone)
	}
	return names, nil
}

// Send stores a copy for every recipient, or for none. It also returns the recipients that have never been seen.
func (b *Box) Send(ctx context.Context, d Draft) (sent []Message, strangers []string, err error) {
	d.Recipients = field.Distinct(d.Recipients)
	if err := d.check(); err != nil {
		return nil, nil, err
	}
	listed := d.Recipients
	if slices.Contains(listed, Everyone) {
		listed = []string{Everyone}
		d.Recipients, err = b.everyone(ctx, d.Recipients)
		if err != nil {
			return nil, nil, err
		}
	} else if len(listed) < 2 {
		listed = nil
	}
	if err := d.checkSize(); err != nil {
		return nil, nil, err
	}
	err = b.update(ctx, b.agent, func(ctx context.Context, t tx) error {
		sent, strangers = nil, nil // the transaction may be a repeat
		recipients, err := b.address(ctx, t, d)
		if err != nil {
			return err
		}
		now := time.Now().UTC()
		m := Message{Sender: b.agent, Content: d.Content, Timestamp: now.Format(time.RFC3339Nano), ReplyTo: d.ReplyTo, Recipients: listed}
		id := now.UnixNano()
		for _, recipient := range recipients {
			m.Recipient = recipient
			known, err := t.active(ctx, m.Recipient)
			// The store refuses an id that is taken, so clocks need not be fine or agree.
			for added := false; err == nil && !added; id++ {
				m.ID = strconv.FormatInt(id, 10)
				added, err = t.add(ctx, m)
			}
			if err != nil {
				return err
			}
			sent = append(sent, m)
			if !known {
				strangers = append(strangers, m.Recipient)
			}
		}
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	b.noteVisit(ctx)
	return sent, b.neverSeen(ctx, strangers), nil
}

func (b *Box) address(ctx context.Context, t tx, d Draft) ([]string, error) {
	if d.ReplyTo == "" {
		return d.Recipients, nil
	}
	original, err := b.one(ctx, t, d.ReplyTo, true)
	switch {
	case err != nil:
		return nil, fmt.Errorf(`"reply_to": %w`, err)
	case len(d.Recipients) > 0:
		return d.Recipients, nil
	case original.Sender == b.agent:
		return []string{original.Recipient}, nil
	}
	return []string{original.Sender}, nil
}

// Import adds the messages of a file as they are, all or none, except those whose id is taken.
func (b *Box) Import(ctx context.Context, path string) (added, skipped int, err error) {
	all, err := jsonfile.Read[Message](ctx, path, listName)
	if err != nil {
		return 0, 0, err
	}
	// A repeated id gets a suffix, the same one on every run.
	uses := map[string]int{}
	ids := make([]string, len(all))
	for i, m := range all {
		uses[m.ID]++
		if uses[m.ID] > 1 {
			all[i].ID += "-" + strconv.Itoa(uses[m.ID])
		}
		ids[i] = all[i].ID
	}
	err = b.update(ctx, b.agent, func(ctx context.Context, t tx) error {
		stored, err := t.get(ctx, ids...)
		if err != nil {
			return err
		}
		taken := map[string]bool{}
		for _, m := range stored {
			taken[m.ID] = true
		}
		skipped = len(taken)
		return t.addAll(ctx, slices.DeleteFunc(slices.Clone(all), func(m Message) bool { return taken[m.ID] }))
	})
	return len(all) - skipped, skipped, err
}
