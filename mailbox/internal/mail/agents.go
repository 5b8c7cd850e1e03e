package mail

import (
	"context"
	"maps"
	"slices"
	"time"
)

const (
	// visitInterval is the least time between two records of one process's presence.
	visitInterval = time.Minute
	// visitPatience bounds a wait for the record of visits, where the mail has been dealt with already.
	visitPatience = 2 * time.Second
)

// An Agent is a name that has used the mailbox or appears in stored mail.
type Agent struct {
	Name     string `json:"name"`
	LastSeen string `json:"last_seen,omitempty"`
	Sent     int    `json:"sent"`
	Received int    `json:"received"`
	Unread   int    `json:"unread"`
}

// Agents lists the known agents by name.
func (b *Box) Agents(ctx context.Context) ([]Agent, error) {
	var routes []route
	err := b.view(ctx, func(ctx context.Context, t tx) (err error) {
		routes, err = t.routes(ctx, "")
		return err
	})
	if err != nil {
		return nil, err
	}
	b.noteVisit(ctx)
	visits, err := b.visits(ctx)
	byName := map[string]*Agent{}
	agent := func(name string) *Agent {
		if byName[name] == nil {
			byName[name] = &Agent{Name: name}
		}
		return byName[name]
	}
	for _, v := range visits {
		agent(v.Name).LastSeen = v.LastSeen
	}
	for _, r := range routes {
		agent(r.Sender).Sent += r.Total
		agent(r.Recipient).Received += r.Total
		agent(r.Recipient).Unread += r.Unread
	}
	var all []Agent
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		all = append(all, *byName[name])
	}
	return all, err
}

// Unrecorded keeps the agent's visits out of the store, for a process that must write nothing.
func (b *Box) Unrecorded() { b.unrecorded = true }

// noteVisit makes the agent known before it has any mail. Mail does not depend on it, so it may fail.
func (b *Box) noteVisit(ctx context.Context) {
	if b.agent == "" || b.unrecorded {
		return
	}
	now := time.Now()
	last := b.checkedIn.Load()
	if now.Sub(time.Unix(last, 0)) < visitInterval {
		return
	}
	if !b.checkedIn.CompareAndSwap(last, now.Unix()) {
		return // another call is recording it
	}
	ctx, cancel := context.WithTimeout(ctx, visitPatience)
	defer cancel()
	_ = b.checkIn(ctx, visit{b.agent, now.UTC().Format(time.RFC3339)})
}

// Names lists the known agents for a suggestion, or as many as can be had at once.
func (b *Box) Names(ctx context.Context) (names []string) {
	ctx, cancel := context.WithTimeout(ctx, visitPatience)
	defer cancel()
	agents, _ := b.Agents(ctx)
	for _, a := range agents {
		names = append(names, a.Name)
	}
	return names
}

// neverSeen drops the names that have visited.
func (b *Box) neverSeen(ctx context.Context, names []string) []string {
	if len(names) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, visitPatience)
	defer cancel()
	visits, _ := b.visits(ctx) // at worst, a warning too many
	return slices.DeleteFunc(names, func(name string) bool {
		return slices.ContainsFunc(visits, func(v visit) bool { return v.Name == name })
	})
}
