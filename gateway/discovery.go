package main

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcps/mcps/gateway/internal/finder"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/proxy"
)

type findArgs struct {
	Query string `json:"query" help:"What you want to do, in English"`
	Limit int    `json:"limit,omitempty" default:"5" min:"1" help:"Most tools"`
}

type findResult struct {
	Tools []foundTool `json:"tools"`
	Note  string      `json:"note,omitempty"`
}

type foundTool struct {
	Name        string                     `json:"name"`
	Description string                     `json:"description"`
	Arguments   map[string]json.RawMessage `json:"arguments"`
}

type callArgs struct {
	Name      string         `json:"name" alias:"tool" help:"A name from find_tools"`
	Arguments map[string]any `json:"arguments,omitempty" alias:"args" help:"Its arguments"`
}

func (g *gateway) discoveryTools() []tool.Tool {
	find := tool.Spec{Name: "find_tools", Description: "Find tools for a task, then use call_tool.", Effect: tool.Reads}
	// The names tell a model what is worth asking for, but a key must not learn of others' servers.
	if !slices.ContainsFunc(slices.Collect(maps.Values(g.keys)), func(k key) bool { return k.servers != nil }) {
		var names []string
		for _, s := range g.servers {
			if !s.Disabled {
				names = append(names, s.Name)
			}
		}
		find.Description += " Covers: " + tool.Abbreviate(strings.Join(names, ", "), 300)
	}
	call := tool.Spec{Name: "call_tool", Description: "Call a tool that find_tools returned.", OpenWorld: true, Input: tool.Arguments[callArgs]()}
	if g.env.ReadOnly {
		call.Effect = tool.Reads
	}
	return []tool.Tool{tool.New(find, g.find), tool.Relay(call, nil, g.call)}
}

func (g *gateway) find(ctx context.Context, args findArgs) (findResult, error) {
	g.ready(ctx)
	var result findResult
	for _, t := range g.rank(ctx, args.Query, args.Limit) {
		found := foundTool{Name: t.Name, Description: t.Description}
		schema, _ := t.Input.MarshalJSON() // which cannot fail
		if err := json.Unmarshal(schema, &found.Arguments); err != nil {
			return result, err
		}
		result.Tools = append(result.Tools, found)
	}
	var running, missing []string
	for _, s := range g.reachable(ctx) {
		if s.Err() == nil {
			running = append(running, s.Name)
		} else if !s.Disabled {
			missing = append(missing, s.Name)
		}
	}
	if len(result.Tools) == 0 {
		result.Note = "No tool matches. Try other words, or the name of a server: " + strings.Join(running, ", ") + ". "
	}
	if len(missing) > 0 {
		result.Note += "Not running now: " + strings.Join(missing, ", ") + "."
	}
	result.Tools, result.Note = tool.Fit(result.Tools, g.env.Limit.Room()), strings.TrimSpace(result.Note)
	return result, nil
}

func newIndex(tools []proxy.Tool) *finder.Index {
	entries := make([]finder.Entry, len(tools))
	for i, t := range tools {
		catalogue := t.Server.Status().Catalogue
		entries[i] = finder.Entry{Tool: t.Tool, Server: t.Server.Name, About: catalogue.Summary, Origin: catalogue.Own + " " + t.OwnName}
	}
	return finder.New(entries)
}

// rank returns the best of the tools that the caller may use.
func (g *gateway) rank(ctx context.Context, query string, limit int) (best []proxy.Tool) {
	g.mu.RLock()
	defer g.mu.RUnlock()
	if len(g.tools) == 0 {
		return nil
	}
	for _, i := range g.index().Rank(query, limit, func(i int) bool { return g.allows(ctx, g.tools[i]) == nil }) {
		best = append(best, g.tools[i])
	}
	return best
}

func (g *gateway) call(ctx context.Context, arguments json.RawMessage) (tool.Result, error) {
	var args struct {
		Name      string
		Arguments json.RawMessage
	}
	if err := json.Unmarshal(arguments, &args); err != nil {
		return tool.Result{}, err
	}
	t, ok := g.named(args.Name)
	if !ok {
		g.ready(ctx)
		t, ok = g.named(args.Name)
	}
	if !ok {
		var similar []string
		for _, t := range g.rank(ctx, args.Name, 3) {
			similar = append(similar, t.Name)
		}
		return tool.Result{}, fmt.Errorf("there is no tool %.80q; use find_tools. The closest: %v", args.Name, similar)
	}
	return g.host.Call(ctx, t, args.Arguments), nil
}

func (g *gateway) named(name string) (tool.Tool, bool) {
	g.mu.RLock()
	defer g.mu.RUnlock()
	if i := slices.IndexFunc(g.tools, func(t proxy.Tool) bool { return t.Name == name }); i >= 0 {
		return g.tools[i].Tool, true
	}
	return tool.Tool{}, false
}
