package plan

import (
	"context"
	"time"
)

// A Plan is the list, under its rules, in either store.
type Plan struct{ store }

// access is what a transaction does.
type access int

const (
	reading  access = iota
	claiming        // may run beside other claims
	changing        // runs alone
)

type store interface {
	// transact saves all that work did, or nothing. work may be run more than once.
	transact(ctx context.Context, a access, work func(context.Context, tx) error) error
	watch(ctx context.Context, changed func())
	// Describe checks the store, for doctor.
	Describe(ctx context.Context) (string, error)
	Close() error
}

// A tx stores and finds items, and knows no rules.
type tx interface {
	// now is the store's clock, on which leases run.
	now() time.Time
	get(ctx context.Context, ids ...string) (map[string]Item, error)
	find(ctx context.Context, q Query) ([]Item, error)
	tally(ctx context.Context) ([]group, error)
	// dependents returns the ids of up to limit items that depend on id.
	dependents(ctx context.Context, id string, limit int) ([]string, error)
	// next returns the best item that agent may claim, or nil. It looks among those that agent gave up, or among the others.
	next(ctx context.Context, agent string, givenUp bool) (*Item, error)
	add(ctx context.Context, items []Item) error
	put(ctx context.Context, item Item) error
	remove(ctx context.Context, id string) error
}

// The states divide Pending, and can be asked for in place of a status.
const (
	Ready   = "ready"
	Blocked = "blocked"
)

// A Query selects items. Ready ones come by priority, and all else in the order of adding.
type Query struct {
	Status        string  // a status, a state, or "" for any
	Assignee      *string // nil for any
	Offset, Limit int
}

// A group counts the items that no Query can tell apart.
type group struct {
	Assignee, Status string
	Blocked          bool // some dependency is not done
	Count            int
}

func (g group) is(status string) bool {
	if status == Ready || status == Blocked {
		return g.Status == Pending && g.Blocked == (status == Blocked)
	}
	return status == "" || g.Status == status
}

func (q Query) matches(g group) bool {
	return g.is(q.Status) && (q.Assignee == nil || *q.Assignee == g.Assignee)
}
