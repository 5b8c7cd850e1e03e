package main

import (
	"context"

	"github.com/mcps/mcps/internal/mcp/tool"
)

type idArgs struct {
	ID string `json:"id" alias:"message_id" help:"The message's id"`
}

type outcome struct {
	Success bool   `json:"success"`
	Message string `json:"message"`
}

func (h handlers) changeTools() []tool.Tool {
	mark := func(state string) tool.Tool {
		spec := tool.Spec{
			Name: "mark_message_" + state, Description: "Mark one of your messages as " + state + ".",
			Effect: tool.Adds, Idempotent: true,
		}
		return tool.New(spec, func(ctx context.Context, args idArgs) (outcome, error) {
			return outcome{true, "Marked " + args.ID + " as " + state}, h.box.Mark(ctx, args.ID, state == "read")
		})
	}
	return []tool.Tool{
		mark("read"), mark("unread"),
		tool.New(tool.Spec{Name: "delete_message", Description: "Delete a message that was sent to you."}, h.delete),
	}
}

func (h handlers) delete(ctx context.Context, args idArgs) (outcome, error) {
	return outcome{true, "Deleted " + args.ID}, h.box.Delete(ctx, args.ID)
}
