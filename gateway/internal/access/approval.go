package access

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/mcps/mcps/gateway/internal/config"
	"github.com/mcps/mcps/gateway/internal/state"
	"github.com/mcps/mcps/internal/mcp/httpserver"
	"github.com/mcps/mcps/internal/mcp/redact"
	"github.com/mcps/mcps/internal/mcp/steps"
	"github.com/mcps/mcps/internal/mcp/tool"
)

const (
	// decisionGap is how often a waiting call looks for its decision, which another gateway may have taken.
	decisionGap = 250 * time.Millisecond
	// A waiting call renews its place in the queue, so that the calls of a gateway that was killed soon leave it.
	renewalGap   = 5 * time.Second
	approvalLife = 3 * renewalGap
	pickUpTime   = 4 * time.Second
	// unattendedTime is how long a call waits where no key of the file could allow it, unless an administrator has the dashboard open.
	unattendedTime = 15 * time.Second
)

var errNotWaiting = errors.New("it is no longer waiting, so nothing was done")

// An Approval is a call that waits for a person.
type Approval struct {
	ID       string    `json:"id"`
	Time     time.Time `json:"time"`
	Deadline time.Time `json:"deadline"`
	Key      string    `json:"key"`
	Tool     string    `json:"tool"`
	// Shown is all of its arguments, as a person reads them.
	Shown string `json:"shown"`
	// DecidedBy is set with the decision.
	DecidedBy string `json:"decidedBy,omitempty"`
	Allowed   bool   `json:"allowed,omitempty"`
}

// Approvals holds calls until a person allows them.
type Approvals struct {
	keys    *Keys
	rights  *Rights
	waiting state.Table[Approval]
	site    *httpserver.Site
	log     *slog.Logger
	secrets redact.Redactor
	// lastLook is when an administrator last read the queue, in Unix seconds.
	lastLook atomic.Int64
}

func newApprovals(keys *Keys, rights *Rights, options Options) *Approvals {
	return &Approvals{
		keys: keys, rights: rights, site: options.Site, log: options.Log, secrets: options.Secrets,
		waiting: state.Table[Approval]{Store: options.Store, Kind: "approvals", Lifetime: approvalLife},
	}
}

// check is the step for the confirm lists. A server's list is for the caller's own person, if the client can ask them.
// A key's list limits whoever holds that key, so the yes must come from another, whatever the client says that it can do.
func (all *Approvals) check(next tool.Handler) tool.Handler {
	return func(ctx context.Context, call tool.Call) tool.Result {
		now := all.rights.rules.Load()
		t, isRelayed := now.byName[call.Tool.Name]
		if !isRelayed || call.Tool.Refusal != nil {
			return next(ctx, call)
		}
		entry, _ := now.file.Server(t.Server.Name)
		byKey := now.guards(ctx, all.keys.Of(ctx).Confirm, t, call)
		switch {
		case !byKey && !now.guards(ctx, entry.Confirm, t, call):
		case !byKey && call.Client.Forms:
			call.Tool.NeedsYes = true
		case call.Answer == nil: // an answer can only continue a call that has been approved; any other is refused further on
			call.Tool.Refusal = all.queue(ctx, call)
		}
		return next(ctx, call)
	}
}

// queue returns nil once a person has allowed the call, and otherwise why it must not run.
func (all *Approvals) queue(ctx context.Context, call tool.Call) error {
	if all.site.Addr == "" || all.site.NoAuth || !all.keys.File().Dashboard {
		return fmt.Errorf("%s runs only after a person says yes (confirm), "+
			"and there is no dashboard to sign in to, so nothing was done", call.Tool.Name)
	}
	timeout := all.keys.File().ApprovalTimeout
	shown, err := steps.ShowWhole(call.Arguments, all.secrets)
	if err != nil {
		return err
	}
	a := Approval{
		ID: rand.Text(), Time: time.Now(), Deadline: time.Now().Add(timeout),
		Key: tool.Caller(ctx), Tool: call.Tool.LoggedName(), Shown: shown,
	}
	if err := all.waiting.Put(ctx, a.ID, a); err != nil {
		return fmt.Errorf("the call could not be queued for approval, so nothing was done: %w", err)
	}
	stop := tool.Heartbeat(ctx, timeout, "waiting for a person to allow this on the dashboard")
	all.awaitDecision(ctx, a)
	stop()
	// Leaving the queue and reading the decision are one step, so that a late yes is refused rather than lost.
	err = all.waiting.Update(context.WithoutCancel(ctx), a.ID, func(final *Approval) (*Approval, error) {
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
	case a.DecidedBy == "" && time.Now().Before(a.Deadline) && all.isUnattended(a):
		return fmt.Errorf("%s needs the yes of another key, but no other has admin: true, and no administrator has the dashboard open, "+
			"so nothing was done", a.Tool)
	case a.DecidedBy == "":
		return fmt.Errorf("nobody allowed this call of %s within %v, so nothing was done", a.Tool, timeout)
	case !a.Allowed:
		return fmt.Errorf("a person refused this call of %s, so nothing was done", a.Tool)
	}
	all.log.Info("a call was allowed", "tool", a.Tool, "key", a.Key, "by", a.DecidedBy)
	return nil
}

// awaitDecision waits out a store that fails, until the deadline.
func (all *Approvals) awaitDecision(ctx context.Context, a Approval) {
	ctx, cancel := context.WithDeadline(ctx, a.Deadline)
	defer cancel()
	for look, renew := time.Tick(decisionGap), time.Tick(renewalGap); ; {
		select {
		case <-ctx.Done():
			return
		case <-renew:
			if all.isUnattended(a) {
				return
			}
			_ = all.waiting.Update(ctx, a.ID, func(now *Approval) (*Approval, error) { return now, nil })
		case <-look:
			if now, err := all.waiting.Get(ctx, a.ID); err == nil && (now == nil || now.DecidedBy != "") {
				return
			}
		}
	}
}

// isUnattended reports whether nobody can be expected to decide, so that the caller need not wait out the timeout.
func (all *Approvals) isUnattended(a Approval) bool {
	hasApprover := all.keys.File().FindKey(func(k *config.Key) bool { return MayAllow(k, a) }) != nil
	return !hasApprover && time.Since(a.Time) >= unattendedTime && time.Since(time.Unix(all.lastLook.Load(), 0)) > time.Minute
}

// MayAllow keeps a model from approving its own call: with its token it could also get an OAuth token, so the whole key is barred.
func MayAllow(k *config.Key, a Approval) bool { return k.Admin && k.Name != a.Key }

// Decide records the caller's decision on a waiting call. Anybody may refuse their own.
func (all *Approvals) Decide(ctx context.Context, id string, allow bool) error {
	k := all.keys.Of(ctx)
	err := all.waiting.Update(ctx, id, func(a *Approval) (*Approval, error) {
		switch {
		case a == nil || a.DecidedBy != "" || !k.Sees(a.Key):
			return nil, errNotWaiting
		case allow && !MayAllow(k, *a):
			return nil, errors.New("a call must be allowed by an administrator's key other than the one that made it")
		}
		a.DecidedBy = k.Name
		a.Allowed = allow
		return a, nil
	})
	if err != nil || !allow {
		return err
	}
	return all.awaitPickUp(context.WithoutCancel(ctx), id)
}

// awaitPickUp returns once the call has left the queue with its decision. One whose gateway has gone never does.
func (all *Approvals) awaitPickUp(ctx context.Context, id string) error {
	for deadline := time.Now().Add(pickUpTime); time.Now().Before(deadline); time.Sleep(decisionGap / 5) {
		if a, err := all.waiting.Get(ctx, id); err == nil && a == nil {
			return nil
		}
	}
	wasLeft := false
	err := all.waiting.Update(ctx, id, func(a *Approval) (*Approval, error) {
		wasLeft = a != nil
		return nil, nil
	})
	if err == nil && wasLeft {
		return errNotWaiting
	}
	return err
}

// Waiting returns the undecided calls that a key may see, oldest first.
func (all *Approvals) Waiting(ctx context.Context, k *config.Key) ([]Approval, error) {
	if k.Admin {
		all.lastLook.Store(time.Now().Unix())
	}
	waiting, err := all.waiting.List(ctx)
	slices.SortFunc(waiting, func(a, b Approval) int { return a.Time.Compare(b.Time) })
	return slices.DeleteFunc(waiting, func(a Approval) bool { return a.DecidedBy != "" || !k.Sees(a.Key) }), err
}
