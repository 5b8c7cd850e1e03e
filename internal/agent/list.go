package agent

import (
	"context"
	"strconv"

	"github.com/mcps/mcps/internal/mcp/tool"
)

type listArgs struct {
	Filter string `json:"status_filter,omitempty" alias:"status" default:"all" enum:"all,starting,running,completed,failed,stopped" help:"Only sessions with this status"`
	tool.PageArgs
}

type listed struct {
	ID        string `json:"id"`
	Status    string `json:"status"`
	PID       string `json:"pid"`
	Title     string `json:"title,omitempty"`
	Preview   string `json:"message_preview"`
	CreatedAt string `json:"created_at"`
	Model     string `json:"model"`
}

type listResult struct {
	Sessions []listed `json:"sessions"`
	tool.Page
	FilteredOut int `json:"filtered_out,omitempty"`
}

func (s *sessions) listTool() tool.Tool {
	return tool.New(tool.Spec{Name: "list_sessions", Description: "List sessions, newest first.", Effect: tool.Reads}, s.list)
}

func (s *sessions) list(ctx context.Context, args listArgs) (listResult, error) {
	records := s.runs.List(ctx)
	var kept []listed
	for _, r := range records {
		if args.Filter == "all" || args.Filter == r.Status {
			kept = append(kept, listed{r.ID, r.Status, strconv.Itoa(r.PID), r.Title, r.Preview, stamp(r.Started), r.Model})
		}
	}
	items, page := tool.Paginate(kept, args.PageArgs, s.limit.Room())
	return listResult{items, page, len(records) - len(kept)}, nil
}
