package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/mcps/mcps/internal/store/field"
)

// A Report is a change of status.
type Report struct {
	ID, Status string
	Result     string // replaces the item's, unless empty
	Agent      string // must be the assignee, unless Admin is set
	Admin      bool
}

// SetStatus applies a report. Reporting InProgress again renews a lease, and
// Pending gives up a claim or reopens a failed item.
func (p *Plan) SetStatus(ctx context.Context, r Report) error {
	if err := cmp.Or(field.Optional("result", r.Result, maxText), field.Optional("agent_name", r.Agent, field.MaxName)); err != nil {
		return err
	}
	if r.Status == Failed && strings.TrimSpace(r.Result) == "" {
		return errors.New(`say in "result" why the item failed`)
	}
	return p.edit(ctx, r.ID, func(ctx context.Context, t tx, item *Item) error {
		switch {
		case r.Admin || r.Agent == item.Assignee:
		case item.Assignee == "":
			return fmt.Errorf("%q is not assigned to anyone; take work with claim_next_todo", r.ID)
		default:
			return fmt.Errorf("%q is assigned to %q, not to %.200q; only its assignee or an admin can change it", r.ID, item.Assignee, r.Agent)
		}
		if (r.Status == InProgress || r.Status == Done) && r.Status != item.Status {
			if err := refuseBlocked(ctx, t, *item); err != nil {
				return err
			}
		}
		item.move(r.Status, r.Agent, t.now())
		item.Result = cmp.Or(r.Result, item.Result)
		if r.Status != InProgress {
			item.LeaseSeconds = 0
		}
		item.lease(t.now(), item.LeaseSeconds)
		if r.Status == Pending && item.Claimed {
			item.release()
		}
		return nil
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
	failures, err := failuresBehind(ctx, t, []Item{item})
	if err != nil {
		return err
	}
	message := fmt.Sprintf("%q is blocked until its dependencies are done: %s", item.ID, strings.Join(waiting, ", "))
	if cause, stuck := failures[item.ID]; stuck {
		message += fmt.Sprintf("; %q failed: %s", cause.ID, cause.Result)
	}
	return errors.New(message)
}
