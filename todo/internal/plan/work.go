package plan

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/store/await"
	"github.com/mcps/mcps/internal/store/field"
)

// A Report is a change of status.
type Report struct {
	ID, Status string
	Result     string // replaces the item's, unless empty
	Agent      string // must be the assignee; empty for an admin
}

// SetStatus applies a report. Reporting InProgress again renews a lease, and
// Pending gives up a claim.
func (p *Plan) SetStatus(ctx context.Context, r Report) error {
	return p.edit(ctx, r.ID, func(ctx context.Context, t tx, item *Item) error {
		switch {
		case r.Agent == "" || r.Agent == item.Assignee:
		case item.Assignee == "":
			return fmt.Errorf("%q is not assigned to anyone; take work with claim_next_todo", r.ID)
		default:
			return fmt.Errorf("%q is assigned to %q, not to %.200q; only its assignee or an admin can change it", r.ID, item.Assignee, r.Agent)
		}
		if r.Status != Pending && r.Status != item.Status {
			if err := refuseBlocked(ctx, t, *item); err != nil {
				return err
			}
		}
		item.Status = r.Status
		item.Result = cmp.Or(r.Result, item.Result)
		if r.Status != InProgress {
			item.LeaseSeconds = 0
		}
		item.lease(t.now(), item.LeaseSeconds)
		if r.Status == Pending && item.Claimed {
			item.Assignee = ""
			item.Claimed = false
		}
		return field.Optional("result", r.Result, maxText)
	})
}

func refuseBlocked(ctx context.Context, t tx, item Item) error {
	known, err := t.get(ctx, item.DependsOn...)
	var waiting []string
	for _, b := range blockers(item, known) {
		waiting = append(waiting, fmt.Sprintf("%s (%s)", b.ID, b.Status))
	}
	if err != nil || len(waiting) == 0 {
		return err
	}
	return fmt.Errorf("%q is blocked until its dependencies are done: %s", item.ID, strings.Join(waiting, ", "))
}

// Claim sets in progress the most urgent, then oldest, item that is ready and
// either unassigned or the agent's own, or whose lease has ended. It returns nil
// if there is none by the end of timeout. A lease of 0 seconds never ends.
func (p *Plan) Claim(ctx context.Context, agent string, lease float64, timeout time.Duration) (item *Item, err error) {
	if err := field.Required("agent_name", agent, field.MaxName); err != nil {
		return nil, err
	}
	err = await.Until(ctx, timeout, p.watch, func() (bool, error) {
		err := p.transact(ctx, claiming, func(ctx context.Context, t tx) (err error) {
			item, err = t.next(ctx, agent)
			if item == nil || err != nil {
				return err
			}
			item.Claimed = item.Claimed || item.Assignee != agent
			item.Status = InProgress
			item.Assignee = agent
			item.lease(t.now(), lease)
			return t.put(ctx, *item)
		})
		return item != nil, err
	})
	if err != nil {
		return nil, err
	}
	return item, nil
}
