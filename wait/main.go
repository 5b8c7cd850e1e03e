// Wait is an MCP server that lets a model pause.
package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/mcp/tool"
)

func main() { serve.Main(server()) }

func server() serve.Server[struct{}] {
	return serve.Server[struct{}]{
		Name: "wait", Summary: "Lets a model pause while something else finishes.", Setup: setup,
		Trial: []string{"wait", "duration=0.1"},
	}
}

func setup(struct{}, serve.Env) (serve.App, error) {
	spec := tool.Spec{Name: "wait", Description: "Pause for a number of seconds.", Effect: tool.Reads}
	return serve.App{Tools: []tool.Tool{tool.New(spec, wait)}}, nil
}

type waitArgs struct {
	Duration float64 `json:"duration" alias:"seconds" max:"3600" help:"Seconds to wait; fractions work"`
}

type waitResult struct {
	Message string `json:"message"`
}

func wait(ctx context.Context, args waitArgs) (waitResult, error) {
	if args.Duration <= 0 {
		return waitResult{}, errors.New(`"duration" must be more than 0 seconds`)
	}
	start := time.Now()
	duration := time.Duration(args.Duration * float64(time.Second))
	defer tool.Heartbeat(ctx, duration, "waiting")()
	select {
	case <-time.After(duration):
		return waitResult{fmt.Sprintf("Waited for %.2f seconds", args.Duration)}, nil
	case <-ctx.Done():
		return waitResult{}, fmt.Errorf("stopped after %.2f of %.2f seconds: %w", time.Since(start).Seconds(), args.Duration, context.Cause(ctx))
	}
}
