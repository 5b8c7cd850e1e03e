package plan

import (
	"context"
	"time"

	"github.com/mcps/mcps/internal/store/await"
	"github.com/mcps/mcps/internal/store/field"
)

const (
	// headStart is how long an agent leaves an item that it gave up to those who are waiting for work.
	headStart = time.Second
	// shownHeld is the most items that a claim names of those that the agent already holds.
	shownHeld = 20
)

// A Claim is what an agent needs to go to work.
type Claim struct {
	Item         *Item // nil if nothing was ready
	Dependencies []Ref // of Item
	Held         []Ref // the agent's other items in progress
	HoldsMore    bool  // than shownHeld
}

// Claim sets in progress the most urgent, then oldest, item that is ready and
// either unassigned or the agent's own, or whose lease has ended. What the agent
// gave up comes last. It waits up to timeout. A lease of 0 seconds never ends.
func (p *Plan) Claim(ctx context.Context, agent string, lease float64, timeout time.Duration) (c Claim, err error) {
	if err := field.Required("agent_name", agent, field.MaxName); err != nil {
		return Claim{}, err
	}
	err = await.Until(ctx, timeout, p.watch, func() (_ bool, err error) {
		var passedOver bool
		c, passedOver, err = p.claimNow(ctx, agent, lease, false)
		if err != nil || !passedOver {
			return c.Item != nil, err
		}
		select {
		case <-time.After(headStart):
		case <-ctx.Done():
			return false, context.Cause(ctx)
		}
		c, _, err = p.claimNow(ctx, agent, lease, true)
		return c.Item != nil, err
	})
	if err != nil {
		return Claim{}, err
	}
	return c, nil
}

// claimNow makes one attempt. If all that is ready is what the agent gave up, it takes that or reports that it passed it over.
func (p *Plan) claimNow(ctx context.Context, agent string, lease float64, takeBack bool) (c Claim, passedOver bool, err error) {
	err = p.transact(ctx, claiming, func(ctx context.Context, t tx) error {
		c = Claim{} // the transaction may be a repeat
		passedOver = false
		item, err := t.next(ctx, agent, false)
		if item == nil && err == nil {
			item, err = t.next(ctx, agent, true)
			passedOver = item != nil && !takeBack
		}
		if err != nil || passedOver {
			return err
		}
		if item != nil {
			if err := c.take(ctx, t, item, agent, lease); err != nil {
				return err
			}
		}
		return c.findHeld(ctx, t, agent)
	})
	return c, passedOver, err
}

func (c *Claim) take(ctx context.Context, t tx, item *Item, agent string, lease float64) error {
	item.Claimed = item.Claimed || item.Assignee != agent
	item.Status = InProgress
	item.Assignee = agent
	item.ClaimedAt = stamp(t.now())
	item.ClaimedBy = agent
	item.lease(t.now(), lease)
	if err := t.put(ctx, *item); err != nil {
		return err
	}
	c.Item = item
	if len(item.DependsOn) == 0 {
		return nil
	}
	known, err := t.get(ctx, item.DependsOn...)
	c.Dependencies = refs(item.DependsOn, known)
	return err
}

func (c *Claim) findHeld(ctx context.Context, t tx, agent string) error {
	// One more shows that there are more, and another may be the item just taken.
	held, err := t.find(ctx, Query{Status: InProgress, Assignee: &agent, Limit: shownHeld + 2})
	for _, item := range held {
		switch {
		case c.Item != nil && item.ID == c.Item.ID:
		case len(c.Held) == shownHeld:
			c.HoldsMore = true
		default:
			c.Held = append(c.Held, Ref{ID: item.ID, Title: item.Title, Status: item.Status})
		}
	}
	return err
}
