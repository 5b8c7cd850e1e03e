package steps

import (
	"context"
	"fmt"

	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/mcp/redact"
	"github.com/mcps/mcps/internal/mcp/tool"
)

// Confirm runs the calls that needsYes picks only after the person has agreed to that very call.
func Confirm(needsYes func(context.Context, tool.Call) bool, secrets redact.Redactor) tool.Step {
	c := &confirmer{secrets: secrets}
	return func(next tool.Handler) tool.Handler {
		return func(ctx context.Context, call tool.Call) tool.Result {
			if !call.Tool.NeedsYes && !needsYes(ctx, call) {
				return next(ctx, call)
			}
			if call.Answer == nil {
				return c.ask(call)
			}
			toolsQuestion, err := c.asked.Take(call)
			switch {
			case err != nil:
				return call.Tool.Fail(err)
			case toolsQuestion != "":
				call.Answer = &tool.Answer{ID: toolsQuestion, Action: call.Answer.Action, Content: call.Answer.Content}
			case call.Answer.Action == tool.Accept:
				call.Answer = nil
			default:
				return call.Tool.Fail(fmt.Errorf("the person did not allow this call of %s, so nothing was done", call.Tool.Name))
			}
			return c.follow(call, next(ctx, call))
		}
	}
}

type confirmer struct {
	secrets redact.Redactor
	// asked holds "" for a question of ours, and the id of a question that the tool asked after its yes.
	asked tool.OpenQuestions[string]
}

func (c *confirmer) ask(call tool.Call) tool.Result {
	if !call.Client.Forms {
		return call.Tool.Fail(fmt.Errorf("%s runs only after a person says yes (MCP_CONFIRM), and this client cannot ask, "+
			"so nothing was done; use a client that supports elicitation", call.Tool.Name))
	}
	arguments, err := ShowWhole(call.Arguments, c.secrets)
	if err != nil {
		return call.Tool.Fail(err)
	}
	id, err := c.asked.Add(call, "", nil)
	if err != nil {
		return call.Tool.Fail(err)
	}
	return tool.Result{Question: &tool.Question{
		ID:      id,
		Message: fmt.Sprintf("Run %s?\n%s", call.Tool.LoggedName(), arguments),
		Form:    jsontree.NewObject().Set("type", jsontree.NewString("object")).Set("properties", jsontree.NewObject()),
	}}
}

// follow notes a question from the tool itself, so that the person is not asked to confirm again when they answer it.
func (c *confirmer) follow(call tool.Call, result tool.Result) tool.Result {
	if result.Question == nil {
		return result
	}
	id, err := c.asked.Add(call, result.Question.ID, nil)
	if err != nil {
		return call.Tool.Fail(err)
	}
	result.Question.ID = id
	return result
}
