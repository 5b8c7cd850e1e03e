// Think is an MCP server that gives a model a place to reason.
package main

import (
	"context"

	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/mcp/tool"
)

func main() { serve.Main(server()) }

func server() serve.Server[struct{}] {
	return serve.Server[struct{}]{
		Name: "think", Summary: "Gives a model a place to reason before it acts.", Setup: setup,
		Trial: []string{"think", "message=hello"},
	}
}

func setup(struct{}, serve.Env) (serve.App, error) {
	spec := tool.Spec{Name: "think", Description: "Think a step through before acting. Changes nothing.", Effect: tool.Reads}
	return serve.App{Tools: []tool.Tool{tool.New(spec, think)}}, nil
}

type thinkArgs struct {
	Message string `json:"message" alias:"thought" help:"What to think about"`
}

type thinkResult struct {
	Result string `json:"result"`
}

func think(_ context.Context, args thinkArgs) (thinkResult, error) {
	return thinkResult{"Thinking about: " + args.Message}, nil
}
