package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/todo/internal/plan"
)

func (h handlers) workTools() []tool.Tool {
	return []tool.Tool{
		tool.New(tool.Spec{Name: "claim_next_todo", Effect: tool.Adds,
			Description: "Take the next ready item that is unassigned or yours, and set it in progress. " +
				"No other agent gets the same one."}, h.claim),
		tool.New(tool.Spec{Name: "update_todo_status", Idempotent: true,
			Description: "Set an item's status. Starting or finishing needs its dependencies done. " +
				"Use failed if you are stuck; pending gives up a claim or reopens."}, h.setStatus),
	}
}

// fixAgent tells the model that TODO_AGENT_NAME has given it a name, if it has.
func (h handlers) fixAgent(tools []tool.Tool) {
	for _, t := range tools {
		if argument := t.Input.Property("agent_name"); argument != nil && h.agent != "" {
			argument.Help = "Not needed: you are " + h.agent
		}
	}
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

// adminName is the name under which an admin's change is recorded.
func (h handlers) adminName(given string) string {
	return cmp.Or(h.agent, strings.TrimSpace(given), "admin")
}

// author returns who makes a change for which an admin needs no name.
func (h handlers) author(given string) (string, error) {
	if h.admin {
		return h.adminName(given), nil
	}
	return h.actor(given)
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
	ID     string `json:"id" help:"The item's id or title"`
	Status string `json:"status" enum:"pending,in_progress,done,failed" help:"The new status"`
	Agent  string `json:"agent_name,omitempty" help:"Your name; required unless you are the admin"`
	Result string `json:"result,omitempty" alias:"reason" help:"What came of the work, or why it failed"`
}

func (h handlers) setStatus(ctx context.Context, args statusArgs) (outcome, error) {
	agent, err := h.author(args.Agent)
	if err != nil {
		return outcome{}, err
	}
	r := plan.Report{ID: args.ID, Status: args.Status, Result: args.Result, Agent: agent, Admin: h.admin}
	return report(h.plan.SetStatus(ctx, r), "%s is now %s", args.ID, args.Status)
}

func (h handlers) discoverTool() tool.Tool {
	spec := tool.Spec{Name: "add_discovered_todo", Description: "Add work that you found is needed, for anyone to claim.", Effect: tool.Adds}
	return tool.New(spec, h.discover)
}

type discoverArgs struct {
	Title       string   `json:"title" help:"What is to be done"`
	Description string   `json:"description,omitempty" help:"Details"`
	DependsOn   []string `json:"depends_on,omitempty" help:"Ids of items that must be done first"`
	Agent       string   `json:"agent_name,omitempty" help:"Your name; required"`
	// A model that knows add_todo sends an id.
	ID string `json:"id,omitempty" is:"unlisted" help:"An id of your choice"`
}

func (h handlers) discover(ctx context.Context, args discoverArgs) (addedItem, error) {
	agent, err := h.author(args.Agent)
	if err != nil {
		return addedItem{}, err
	}
	// Workers do not see each other's choices, so the id is random.
	id := cmp.Or(args.ID, "found-"+strings.ToLower(rand.Text()[:6]))
	items := []plan.Item{{ID: id, Title: args.Title, Description: args.Description, DependsOn: args.DependsOn}}
	if err := h.plan.Add(ctx, agent, items); err != nil {
		return addedItem{}, err
	}
	return addedItem{items[0]}, nil
}
