package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/internal/text/near"
	"github.com/mcps/mcps/mailbox/internal/mail"
)

func (h handlers) sendTool() tool.Tool {
	return tool.New(tool.Spec{Name: "send_message", Description: "Send a message to one or more agents.", Effect: tool.Adds}, h.send)
}

type sendArgs struct {
	Recipient  string   `json:"recipient,omitempty" alias:"to" help:"The agent's name, or * for everyone; needed unless you give recipients or reply_to"`
	Content    string   `json:"content" alias:"message" help:"The text"`
	Recipients []string `json:"recipients,omitempty" help:"Several agents, who each get a copy"`
	ReplyTo    string   `json:"reply_to,omitempty" help:"The id of the message that this answers"`
}

type sendResult struct {
	mail.Message
	// IDs has the id of each copy, in the order of Recipients.
	IDs  []string `json:"ids,omitempty"`
	Note string   `json:"note,omitempty"`
}

func (h handlers) send(ctx context.Context, args sendArgs) (sendResult, error) {
	draft := mail.Draft{Content: args.Content, ReplyTo: args.ReplyTo}
	for _, name := range append([]string{args.Recipient}, args.Recipients...) {
		draft.Recipients = append(draft.Recipients, strings.TrimSpace(name))
	}
	sent, strangers, err := h.box.Send(ctx, draft)
	if err != nil {
		return sendResult{}, err
	}
	result := sendResult{Message: sent[0], Note: h.warn(ctx, strangers)}
	if len(result.Recipients) > 0 {
		result.Recipients = nil // the stored list may be just "*"
		for _, m := range sent {
			result.Recipients = append(result.Recipients, m.Recipient)
			result.IDs = append(result.IDs, m.ID)
		}
	}
	if slices.Contains(draft.Recipients, mail.Everyone) {
		result.Note = strings.TrimSpace("Only agents that list_agents shows now got a copy. " + result.Note)
	}
	page := cut(&result.Message, 0, clip.Half.Of(h.limit.Room()))
	if page.Truncated {
		result.Note = strings.TrimSpace("The whole content was sent; only its start is repeated here. " + result.Note)
	}
	return result, nil
}

// shownStrangers is how many of the recipients that have never been seen get a warning of their own.
const shownStrangers = 5

func (h handlers) warn(ctx context.Context, strangers []string) string {
	if len(strangers) == 0 {
		return ""
	}
	known := slices.DeleteFunc(h.box.Names(ctx), func(name string) bool { return slices.Contains(strangers, name) })
	var warnings []string
	for i, name := range strangers {
		if i == shownStrangers {
			warnings = append(warnings, fmt.Sprintf("Nor have %d more of the recipients.", len(strangers)-i))
			break
		}
		warning := fmt.Sprintf("Stored, but no agent named %q has been seen yet", name)
		if like := near.Names(name, known, 1); len(like) > 0 {
			warnings = append(warnings, fmt.Sprintf("%s; did you mean %q?", warning, like[0]))
		} else {
			warnings = append(warnings, warning+`; list_agents shows the names, and "*" is everyone.`)
		}
	}
	return strings.Join(warnings, " ")
}
