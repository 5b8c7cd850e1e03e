package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/store/await"
	"github.com/mcps/mcps/todo/internal/plan"
)

func (h handlers) workTools() []tool.Tool {
	tools := []tool.Tool{
		tool.New(tool.Spec{Name: "claim_next_todo", Effect: tool.Adds,
			Description: "Take the next ready item that is unassigned or yours, and set it in progress. " +
				"No other agent gets the same one."}, h.claim),
		tool.New(tool.Spec{Name: "update_todo_status", Idempotent: true,
			Description: "Set an item's status. Starting or finishing needs its dependencies done; pending gives up a claim."}, h.setStatus),
	}
	if h.agent != "" {
		for _, t := range tools {
			t.Input.Property("agent_name").Help = "Not needed: you are " + h.agent
		}
	}
	return tools
}

// outcome is the result of a tool that changes one item.
type outcome struct {
	Success bool   `json:"success"`
	Message string `json:"message"`
}

func report(err error, format string, args ...any) (outcome, error) {
	if err != nil {
		return outcome{}, err
	}
	return outcome{true, fmt.Sprintf(format, args...)}, nil
}

// actor returns who a call acts as.
func (h handlers) actor(given string) (string, error) {
	given = strings.TrimSpace(given)
	switch {
	case given == "" && h.agent == "":
		return "", errors.New(`"agent_name" is required: give your own name`)
	case given != "" && h.agent != "" && given != h.agent:
		return "", fmt.Errorf(`TODO_AGENT_NAME makes you %q, so you cannot act as %.200q; leave out "agent_name"`, h.agent, given)
	}
	return cmp.Or(given, h.agent), nil
}

type statusArgs struct {
	ID     string `json:"id" help:"The item's id"`
	Status string `json:"status" enum:"pending,in_progress,done" help:"The new status"`
	Agent  string `json:"agent_name,omitempty" help:"Your name; required unless you are the admin"`
	Result string `json:"result,omitempty" help:"What came of the work, for those who depend on it"`
}

func (h handlers) setStatus(ctx context.Context, args statusArgs) (outcome, error) {
	r := plan.Report{ID: args.ID, Status: args.Status, Result: args.Result}
	if !h.admin {
		agent, err := h.actor(args.Agent)
		if err != nil {
			return outcome{}, err
		}
		r.Agent = agent
	}
	return report(h.plan.SetStatus(ctx, r), "%s is now %s", args.ID, args.Status)
}

type claimArgs struct {
	Agent   string  `json:"agent_name,omitempty" help:"Your name; required"`
	Timeout float64 `json:"timeout,omitempty" min:"0" max:"3600" help:"Seconds to wait for an item to become ready"`
	Lease   float64 `json:"lease,omitempty" alias:"lease_seconds" min:"0" max:"604800" help:"Seconds until others may take the item over; setting in_progress again renews it"`
}

type claimResult struct {
	Item *plan.Item `json:"item,omitempty"`
	Note string     `json:"note,omitempty"`
}

func (h handlers) claim(ctx context.Context, args claimArgs) (claimResult, error) {
	agent, err := h.actor(args.Agent)
	if err != nil {
		return claimResult{}, err
	}
	item, err := h.plan.Claim(ctx, agent, args.Lease, await.Seconds(args.Timeout))
	if item != nil || err != nil {
		return claimResult{Item: item}, err
	}
	s, err := h.plan.Summarise(ctx)
	return claimResult{Note: fmt.Sprintf("Nothing is ready for %s. Ready for others: %d; blocked: %d; in progress: %d; done: %d.",
		agent, s.Ready, s.Blocked, s.InProgress, s.Done)}, err
}
