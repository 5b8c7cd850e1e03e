package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/store/await"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/internal/text/note"
	"github.com/mcps/mcps/todo/internal/plan"
)

type claimArgs struct {
	Agent   string  `json:"agent_name,omitempty" help:"Your name; required"`
	Timeout float64 `json:"timeout,omitempty" alias:"wait" min:"0" max:"3600" help:"Seconds to wait for an item to become ready"`
	Lease   float64 `json:"lease,omitempty" alias:"lease_seconds" min:"0" max:"604800" help:"Seconds until others may take the item over; setting in_progress again renews it"`
}

type claimResult struct {
	Item         *plan.Item `json:"item,omitempty"`
	Dependencies []plan.Ref `json:"dependencies,omitempty"`
	AlreadyHeld  []plan.Ref `json:"already_held,omitempty"`
	Note         string     `json:"note,omitempty"`
}

func (h handlers) claim(ctx context.Context, args claimArgs) (claimResult, error) {
	agent, err := h.actor(args.Agent)
	if err != nil {
		return claimResult{}, err
	}
	c, err := h.plan.Claim(ctx, agent, args.Lease, await.Seconds(args.Timeout))
	if err != nil {
		return claimResult{}, err
	}
	var notes []string
	if c.Item == nil {
		s, err := h.plan.Summarise(ctx)
		if err != nil {
			return claimResult{}, err
		}
		notes = append(notes, nothingReady(agent, s))
	} else if slices.Contains(c.Item.GivenUpBy, agent) {
		notes = append(notes, "You gave this item up before, and nobody else took it. If you cannot do it, set it to failed.")
	}

	result := claimResult{Item: c.Item, AlreadyHeld: tool.Fit(c.Held, clip.Echo.Of(h.limit.Room()))}
	if len(c.Held) > 0 {
		notes = append(notes, "The items in already_held are still yours: finish them, or set them to pending.")
	}
	if c.HoldsMore || len(result.AlreadyHeld) < len(c.Held) {
		notes = append(notes, "You hold more; list_todos shows them all.")
	}
	result.Note = note.Join(notes...)

	result.Dependencies = tool.Fit(c.Dependencies, h.limit.Room()-tool.Size(result)-clip.NoteRoom)
	if shown := len(result.Dependencies); shown < len(c.Dependencies) {
		rest := fmt.Sprintf("get_todo_dependencies with offset %d has the other %d dependencies.", shown, len(c.Dependencies)-shown)
		result.Note = strings.TrimSpace(result.Note + " " + rest)
	}
	return result, nil
}

func nothingReady(agent string, s plan.Summary) string {
	note := fmt.Sprintf("Nothing is ready for %s. Ready for others: %d; blocked: %d; in progress: %d; done: %d.",
		agent, s.Ready, s.Blocked, s.InProgress, s.Done)
	if s.Failed > 0 {
		note += fmt.Sprintf(" Failed, until someone reopens them: %d; list_todos with status failed shows why.", s.Failed)
	}
	return note
}
