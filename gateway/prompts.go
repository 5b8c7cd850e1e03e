package main

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/proxy"
)

// A promptRelay serves prompts and completions.
type promptRelay struct {
	*hub
	resources *resourceRelay

	mu      sync.RWMutex
	prompts []proxy.Prompt
}

func (r *promptRelay) publish(prompts []proxy.Prompt) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, old := range r.prompts {
		if !slices.ContainsFunc(prompts, func(p proxy.Prompt) bool { return p.PoolName == old.PoolName }) {
			r.host.MCP.RemovePrompts(old.PoolName)
		}
	}
	for _, p := range prompts {
		renamed := *p.Prompt
		renamed.Name = p.PoolName
		r.host.MCP.AddPrompt(&renamed, r.getPrompt)
	}
	r.prompts = prompts
}

// prompt finds one that the caller may use.
func (r *promptRelay) prompt(ctx context.Context, name string) (proxy.Prompt, error) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	for _, p := range r.prompts {
		if p.PoolName == name && r.access.Rights.Reaches(r.key(ctx), p.Server.Name) {
			return p, nil
		}
	}
	return proxy.Prompt{}, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: fmt.Sprintf("unknown prompt %.80q", name)}
}

func (r *promptRelay) getPrompt(ctx context.Context, request *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
	p, err := r.prompt(ctx, request.Params.Name)
	if err != nil {
		return nil, err
	}
	s, err := p.Server.For(tool.Caller(ctx))
	if err != nil {
		return nil, err
	}
	return proxy.Request(ctx, s, func(ctx context.Context, session *mcp.ClientSession) (*mcp.GetPromptResult, error) {
		return session.GetPrompt(ctx, &mcp.GetPromptParams{Name: p.Name, Arguments: request.Params.Arguments})
	})
}

// relay narrows the list to the caller's key, and passes completions on.
func (r *promptRelay) relay(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		if method == "prompts/get" || method == "completion/complete" {
			r.fleet.Ready(ctx)
		}
		if params, ok := request.GetParams().(*mcp.CompleteParams); ok && params != nil && params.Ref != nil {
			return r.complete(ctx, *params)
		}
		result, err := next(ctx, method, request)
		if list, ok := result.(*mcp.ListPromptsResult); ok && err == nil {
			list.Prompts = slices.DeleteFunc(list.Prompts, func(p *mcp.Prompt) bool {
				_, err := r.prompt(ctx, p.Name)
				return err != nil
			})
		}
		return result, err
	}
}

func (r *promptRelay) complete(ctx context.Context, params mcp.CompleteParams) (mcp.Result, error) {
	var owner *proxy.Server
	ref := *params.Ref
	if ref.URI != "" {
		var err error
		owner, ref.URI, err = r.resources.locate(ctx, ref.URI)
		if err != nil {
			return nil, err
		}
	} else {
		p, err := r.prompt(ctx, ref.Name)
		if err != nil {
			return nil, err
		}
		owner = p.Server
		ref.Name = p.Name
	}
	owner, err := owner.For(tool.Caller(ctx))
	if err != nil {
		return nil, err
	}
	params.Ref = &ref
	params.Meta = nil
	return proxy.Request(ctx, owner, func(ctx context.Context, session *mcp.ClientSession) (*mcp.CompleteResult, error) {
		if offers := session.InitializeResult().Capabilities; offers == nil || offers.Completions == nil {
			return &mcp.CompleteResult{Completion: mcp.CompletionResultDetails{Values: []string{}}}, nil
		}
		return session.Complete(ctx, &params)
	})
}
