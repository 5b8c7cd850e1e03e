package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/store/await"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/mailbox/internal/mail"
)

// readTools are read-only where they may not mark, so that MCP_READ_ONLY keeps them.
func (h handlers) readTools(mayMark bool) []tool.Tool {
	inbox := []tool.Tool{
		tool.New(tool.Spec{Name: "read_messages", Description: "Read the messages sent to you, oldest first.", Effect: tool.Adds}, h.read),
		tool.New(tool.Spec{Name: "wait_for_messages", Effect: tool.Adds,
			Description: "Return your unread messages as soon as there are any."}, h.wait),
	}
	if !mayMark {
		for i := range inbox {
			inbox[i].Effect = tool.Reads
			inbox[i].Input.Remove("mark_read")
		}
	}
	return append(inbox,
		tool.New(tool.Spec{Name: "get_message", Effect: tool.Reads,
			Description: "Read one message that you sent or received, or the rest of a long one."}, h.get),
		tool.New(tool.Spec{Name: "list_agents", Description: "List the agents that you can write to.", Effect: tool.Reads}, h.agents),
	)
}

type inboxArgs struct {
	Sender   string `json:"sender,omitempty" alias:"from" help:"Only messages from this agent"`
	MarkRead bool   `json:"mark_read,omitempty" help:"Mark the returned messages as read"`
}

type readArgs struct {
	UnreadOnly bool `json:"unread_only,omitempty" help:"Only unread messages"`
	inboxArgs
	tool.PageArgs
}

type waitArgs struct {
	Timeout float64 `json:"timeout,omitempty" alias:"wait" default:"30" min:"0" max:"3600" help:"Most seconds to wait"`
	inboxArgs
}

type inboxResult struct {
	Messages []mail.Message `json:"messages"`
	tool.Page
	Unread      int    `json:"unread"`
	FilteredOut int    `json:"filtered_out,omitempty"`
	Note        string `json:"note,omitempty"`
}

// smallestMessage is the fewest characters that a message takes in a result.
const smallestMessage = len(`{"id":"1","sender":"a","recipient":"b","content":"c","timestamp":"2006-01-02T15:04:05Z","read":true}`)

func (h handlers) query(args readArgs) mail.Query {
	q := mail.Query{
		Sender: strings.TrimSpace(args.Sender), UnreadOnly: args.UnreadOnly, MarkRead: args.MarkRead, Offset: args.Offset,
		Room: h.limit.Room() - clip.NoteRoom, Size: func(m mail.Message) int { return tool.Size(m) + len(",") },
	}
	q.Limit = q.Room / smallestMessage
	if args.Limit > 0 {
		q.Limit = min(q.Limit, args.Limit)
	}
	return q
}

func (h handlers) read(ctx context.Context, args readArgs) (inboxResult, error) {
	q := h.query(args)
	in, err := h.box.Read(ctx, q)
	return present(in, q), err
}

func (h handlers) wait(ctx context.Context, args waitArgs) (inboxResult, error) {
	q := h.query(readArgs{UnreadOnly: true, inboxArgs: args.inboxArgs})
	in, err := h.box.Wait(ctx, q, await.Seconds(args.Timeout))
	result := present(in, q)
	switch {
	case err != nil:
	case result.Count == 0:
		result.Note = fmt.Sprintf("No message came in %v seconds.", args.Timeout)
	case !args.MarkRead && result.Note == "":
		result.Note = "Until these are marked read, the next wait returns them again."
	}
	return result, err
}

func present(in mail.Inbox, q mail.Query) inboxResult {
	result := inboxResult{
		Messages: in.Messages, Page: tool.NewPage(q.Offset, len(in.Messages), in.Total),
		Unread: in.Unread, FilteredOut: in.All - in.Total,
	}
	if result.Truncated && q.UnreadOnly && q.MarkRead {
		// What was marked has left the list, so the rest has moved up.
		result.NextOffset = q.Offset
		result.Note = "Repeat this call for the rest. "
	}
	if len(in.Messages) == 1 {
		if page := cut(&in.Messages[0], 0, q.Room); page.Truncated {
			result.Truncated = true
			result.Note += fmt.Sprintf("The content is cut; get_message with offset %d has the rest.", page.NextOffset)
		}
	}
	result.Note = strings.TrimSpace(result.Note)
	return result
}

// cut leaves in m the part of its content from offset on that keeps it within room.
func cut(m *mail.Message, offset, room int) (page tool.TextPage) {
	content := m.Content
	m.Content = ""
	m.Content, page = tool.PaginateText(content, offset, max(room-tool.Size(m), 100))
	return page
}

type getArgs struct {
	idArgs
	Offset int `json:"offset,omitempty" min:"0" help:"Characters of the content to skip"`
}

type getResult struct {
	mail.Message
	tool.TextPage
}

func (h handlers) get(ctx context.Context, args getArgs) (getResult, error) {
	m, err := h.box.Get(ctx, args.ID)
	page := cut(&m, args.Offset, h.limit.Room())
	return getResult{m, page}, err
}

type agentsResult struct {
	You    string       `json:"you,omitempty"`
	Agents []mail.Agent `json:"agents"`
	tool.Page
}

func (h handlers) agents(ctx context.Context, args tool.PageArgs) (agentsResult, error) {
	all, err := h.box.Agents(ctx)
	agents, page := tool.Paginate(all, args, h.limit.Room())
	return agentsResult{h.agent, agents, page}, err
}
