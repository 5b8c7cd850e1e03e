package plan

import (
	"context"
)

// A Listing is one page of the items that a Query matches.
type Listing struct {
	Items    []Item
	Blockers map[string][]Ref // by item, when Blocked ones were asked for
	Failures map[string]Ref   // likewise: the failed item that one waits for, at any distance
	Total    int              // that match
	All      int              // in the plan
	InStatus int              // that match but for the assignee
}

// List returns the items that q selects.
func (p *Plan) List(ctx context.Context, q Query) (l Listing, err error) {
	err = p.transact(ctx, reading, func(ctx context.Context, t tx) error {
		groups, err := t.tally(ctx)
		if err != nil {
			return err
		}
		l = Listing{Total: count(groups, q), All: count(groups, Query{}), InStatus: count(groups, Query{Status: q.Status})}
		if q.Offset >= l.Total {
			return nil
		}
		// Asking for no more than there are lets a scan end at the last match.
		q.Limit = min(q.Limit, l.Total-q.Offset)
		l.Items, err = t.find(ctx, q)
		if err != nil || q.Status != Blocked {
			return err
		}
		known, err := t.get(ctx, dependenciesOf(l.Items)...)
		if err != nil {
			return err
		}
		l.Blockers = map[string][]Ref{}
		for _, item := range l.Items {
			l.Blockers[item.ID] = blockers(item, known)
		}
		if count(groups, Query{Status: Failed}) > 0 {
			l.Failures, err = failuresBehind(ctx, t, l.Items)
		}
		return err
	})
	return l, err
}

func count(groups []group, q Query) (n int) {
	for _, g := range groups {
		if q.matches(g) {
			n += g.Count
		}
	}
	return n
}

// Get returns one item.
func (p *Plan) Get(ctx context.Context, id string) (item Item, err error) {
	err = p.transact(ctx, reading, func(ctx context.Context, t tx) (err error) {
		item, err = one(ctx, t, id)
		return err
	})
	return item, err
}

// A Summary counts the items. Blocked and Ready add up to Pending.
type Summary struct {
	Total      int            `json:"total"`
	Pending    int            `json:"pending"`
	InProgress int            `json:"in_progress"`
	Done       int            `json:"done"`
	Failed     int            `json:"failed"`
	Blocked    int            `json:"blocked"`
	Ready      int            `json:"ready"`
	ByAssignee map[string]int `json:"by_assignee"`
}

// Summarise counts the items.
func (p *Plan) Summarise(ctx context.Context) (s Summary, err error) {
	err = p.transact(ctx, reading, func(ctx context.Context, t tx) error {
		groups, err := t.tally(ctx)
		n := func(status string) int { return count(groups, Query{Status: status}) }
		s = Summary{
			Total: n(""), Pending: n(Pending), InProgress: n(InProgress), Done: n(Done), Failed: n(Failed),
			Blocked: n(Blocked), Ready: n(Ready), ByAssignee: map[string]int{},
		}
		for _, g := range groups {
			if g.Assignee != "" {
				s.ByAssignee[g.Assignee] += g.Count
			}
		}
		return err
	})
	return s, err
}

// Dependencies returns what an item depends on and, if asked, all that it depends on at any distance.
func (p *Plan) Dependencies(ctx context.Context, id string, transitive bool) (direct, all []Ref, err error) {
	err = p.transact(ctx, reading, func(ctx context.Context, t tx) error {
		item, err := one(ctx, t, id)
		if err != nil {
			return err
		}
		if !transitive {
			known, err := t.get(ctx, item.DependsOn...)
			direct = refs(item.DependsOn, known)
			return err
		}
		ids, known, err := reach(ctx, t, item.DependsOn)
		direct = refs(item.DependsOn, known)
		all = refs(ids, known)
		return err
	})
	return direct, all, err
}
