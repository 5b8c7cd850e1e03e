package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcps/mcps/gateway/internal/state"
	"github.com/mcps/mcps/internal/mcp/steps"
	"github.com/mcps/mcps/internal/mcp/tool"
)

const (
	// allChanges, in a confirm list, stands for every tool that is not read-only.
	allChanges = "changes"
	// decisionGap is how often a waiting call looks for its decision, which another gateway may have taken.
	decisionGap = 250 * time.Millisecond
	// A waiting call renews its place in the queue, so that the calls of a gateway that was killed soon leave it.
	renewalGap   = 5 * time.Second
	approvalLife = 3 * renewalGap
)

// An approval is a call that waits for a person.
type approval struct {
	ID        string          `json:"id"`
	Time      time.Time       `json:"time"`
	Deadline  time.Time       `json:"deadline"`
	Key       string          `json:"key"`
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
	// DecidedBy is set with the decision.
	DecidedBy string `json:"decidedBy,omitempty"`
	Allowed   bool   `json:"allowed,omitempty"`
}

func (g *gateway) approvals() state.Table[approval] {
	return state.Table[approval]{Store: g.store, Kind: "approvals", Lifetime: approvalLife}
}

// awaitApproval is the step for the confirm lists of servers and keys. The client asks the person if it can. Otherwise the dashboard does.
func (g *gateway) awaitApproval(next tool.Handler) tool.Handler {
	return func(ctx context.Context, call tool.Call) tool.Result {
		switch {
		case call.Tool.Refusal != nil || !g.needsApproval(ctx, call.Tool):
		case call.Client.Forms:
			call.Tool.NeedsYes = true
		case call.Answer == nil: // an answer can only continue a call that has been approved
			call.Tool.Refusal = g.queue(ctx, call)
		}
		return next(ctx, call)
	}
}

func (g *gateway) needsApproval(ctx context.Context, called tool.Tool) bool {
	t, ok := g.named(called.Name)
	if !ok {
		return false
	}
	spec, _ := g.plan().server(t.Server.Name)
	patterns := slices.Concat(spec.Confirm, g.key(ctx).confirm)
	changes := slices.ContainsFunc(patterns, func(pattern string) bool { return strings.EqualFold(pattern, allChanges) })
	return matchesAny(patterns, t) || changes && t.Effect != tool.Reads
}

// queue returns nil once a person has allowed the call, and otherwise why it must not run.
func (g *gateway) queue(ctx context.Context, call tool.Call) error {
	if g.env.Site.Addr == "" || g.env.Site.NoAuth || !g.plan().dashboard {
		return fmt.Errorf("%s runs only after a person says yes (confirm), but this client cannot ask, "+
			"and there is no dashboard to sign in to, so nothing was done", call.Tool.Name)
	}
	timeout := g.plan().approvalTimeout
	a := approval{
		ID: rand.Text(), Time: time.Now(), Deadline: time.Now().Add(timeout),
		Key: tool.Caller(ctx), Tool: call.Tool.Name, Arguments: steps.ShowArguments(call, g.env.Secrets),
	}
	if err := g.approvals().Put(ctx, a.ID, a); err != nil {
		return fmt.Errorf("the call could not be queued for approval, so nothing was done: %w", err)
	}
	stop := tool.Heartbeat(ctx, timeout, "waiting for a person to allow this on the dashboard")
	g.awaitDecision(ctx, a)
	stop()
	// Leaving the queue and reading the decision are one step, so that a late yes is refused rather than lost.
	err := g.approvals().Update(context.WithoutCancel(ctx), a.ID, func(final *approval) (*approval, error) {
		if final != nil {
			a = *final
		}
		return nil, nil
	})
	switch {
	case ctx.Err() != nil:
		return tool.WithCause(ctx, ctx.Err())
	case err != nil:
		return fmt.Errorf("the decision could not be read, so nothing was done: %w", err)
	case a.DecidedBy == "":
		return fmt.Errorf("nobody allowed this call of %s within %v, so nothing was done", a.Tool, timeout)
	case !a.Allowed:
		return fmt.Errorf("a person refused this call of %s, so nothing was done", a.Tool)
	}
	g.env.Log.Info("a call was allowed", "tool", a.Tool, "key", a.Key, "by", a.DecidedBy)
	return nil
}

// awaitDecision waits out a store that fails, until the deadline.
func (g *gateway) awaitDecision(ctx context.Context, a approval) {
	ctx, cancel := context.WithDeadline(ctx, a.Deadline)
	defer cancel()
	for look, renew := time.Tick(decisionGap), time.Tick(renewalGap); ; {
		select {
		case <-ctx.Done():
			return
		case <-renew:
			_ = g.approvals().Update(ctx, a.ID, func(now *approval) (*approval, error) { return now, nil })
		case <-look:
			if now, err := g.approvals().Get(ctx, a.ID); err == nil && (now == nil || now.DecidedBy != "") {
				return
			}
		}
	}
}

// mayAllow keeps a model from approving its own call: with its token it could also get an OAuth token, so the whole key is barred.
func (k *key) mayAllow(a approval) bool { return k.admin && k.name != a.Key }

// decide records the caller's decision on a waiting call. Anybody may refuse their own.
func (g *gateway) decide(ctx context.Context, id string, allow bool) error {
	k := g.key(ctx)
	return g.approvals().Update(ctx, id, func(a *approval) (*approval, error) {
		switch {
		case a == nil || a.DecidedBy != "" || !k.sees(a.Key):
			return nil, errors.New("that call is no longer waiting")
		case allow && !k.mayAllow(*a):
			return nil, errors.New("a call must be allowed by an administrator's key other than the one that made it")
		}
		a.DecidedBy = k.name
		a.Allowed = allow
		return a, nil
	})
}

// sees reports whether the key may see what the named key has done.
func (k *key) sees(owner string) bool { return k.admin || k.name == owner }
