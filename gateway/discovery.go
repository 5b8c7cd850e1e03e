package main

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcps/mcps/gateway/internal/finder"
	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/mcp/steps"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/proxy"
	"github.com/mcps/mcps/internal/search/model"
	"github.com/mcps/mcps/internal/store/datadir"
)

const callTool = "call_tool"

type findArgs struct {
	Query string `json:"query"           help:"What you want to do, in English"`
	Limit int    `json:"limit,omitempty" help:"Most tools; ask for several"     default:"5" min:"1"`
}

type findResult struct {
	Tools        []foundTool `json:"tools"`
	Instructions string      `json:"instructions,omitempty"`
	Note         string      `json:"note,omitempty"`
}

type foundTool struct {
	Name        string                     `json:"name"`
	Description string                     `json:"description"`
	Arguments   map[string]json.RawMessage `json:"arguments"`
}

// PlainText implements tool.PlainTexter. Each schema stays JSON, the form in which models are trained to read one.
func (r findResult) PlainText() string {
	var parts []string
	for _, t := range r.Tools {
		parts = append(parts, fmt.Sprintf("name: %s\ndescription: %s\narguments: %s", t.Name, t.Description, jsontree.Encode(t.Arguments)))
	}
	if r.Instructions != "" {
		parts = append(parts, r.Instructions)
	}
	return strings.Join(parts, "\n\n")
}

type callArgs struct {
	Name      string         `json:"name"                alias:"tool" help:"A name from find_tools"`
	Arguments map[string]any `json:"arguments,omitempty" alias:"args" help:"Its arguments"`
}

func (g *gateway) discoveryTools() []tool.Tool {
	find := tool.Spec{Name: "find_tools", Description: "Find tools for a task, then use call_tool.", Effect: tool.Reads}
	// The names tell a model what is worth asking for, but a key must not learn of others' servers.
	if !slices.ContainsFunc(g.plan().keys, func(k *key) bool { return k.servers != nil }) {
		var names []string
		for _, s := range g.plan().servers {
			if !s.Disabled {
				names = append(names, s.Name)
			}
		}
		find.Description += " Covers: " + tool.Abbreviate(strings.Join(names, ", "), 300)
	}
	call := tool.Spec{
		Name:        callTool,
		Description: "Call a tool that find_tools returned.",
		OpenWorld:   true,
		Input:       tool.Arguments[callArgs](),
	}
	if g.env.ReadOnly {
		call.Effect = tool.Reads
	}
	// call_tool needs no handler, since unwrapCall puts the tool that it names in its place.
	return []tool.Tool{tool.New(find, g.find), {Spec: call}}
}

func (g *gateway) find(ctx context.Context, args findArgs) (findResult, error) {
	g.ready(ctx)
	g.pool.Refresh(ctx, g.StartWait)
	var result findResult
	var servers []*proxy.Server
	best, shortfall := g.rank(ctx, g.meaning, args.Query, args.Limit)
	for _, t := range best {
		found := foundTool{Name: t.Name, Description: t.Description}
		if err := json.Unmarshal(jsontree.Encode(t.Input), &found.Arguments); err != nil {
			return result, err
		}
		result.Tools = append(result.Tools, found)
		if !slices.Contains(servers, t.Server) {
			servers = append(servers, t.Server)
		}
	}
	room := g.env.Limit.Room()
	result.Instructions = tool.CutMiddle(instructions(servers), tool.Aside.Of(room))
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
	if fitting := tool.Fit(result.Tools, room-tool.TextSize(result.Instructions)); len(fitting) < len(result.Tools) {
		result.Note += fmt.Sprintf(" %d more tools did not fit; search for them in other words.", len(result.Tools)-len(fitting))
		result.Tools = fitting
	}
	result.Note = strings.TrimSpace(result.Note + " " + shortfall)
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

// newMeaning keeps the tools' vectors in the user's cache, if there is one and a model has been pulled.
func newMeaning(s model.Settings, env serve.Env) *finder.Meaning {
	cache := datadir.Cache(env.Environ)
	if cache == "" {
		return nil
	}
	return finder.NewMeaning(filepath.Join(cache, "discovery"), s.Embedder(nil, finder.EmbeddedTokens, env.Environ))
}

// rank returns the best of the tools that the caller may use, and a note if meaning could not be used in full.
func (g *gateway) rank(ctx context.Context, meaning *finder.Meaning, query string, limit int) (best []proxy.Tool, note string) {
	// A search can take seconds, for which the list must not be locked. A new list replaces this one whole.
	g.mu.RLock()
	tools, index := g.tools, g.index
	g.mu.RUnlock()
	if len(tools) == 0 {
		return nil, ""
	}
	positions, note := index().Rank(ctx, meaning, query, limit, func(i int) bool { return g.key(ctx).allows(tools[i]) == nil })
	for _, i := range positions {
		best = append(best, tools[i])
	}
	return best, note
}

// unwrapCall is the step that turns a call of call_tool into a call of the tool that it names.
// It comes first, so that rights, the audit and MCP_CONFIRM all see the real tool.
func (g *gateway) unwrapCall(next tool.Handler) tool.Handler {
	return func(ctx context.Context, call tool.Call) tool.Result {
		if isRelayed(call.Tool) || !call.Tool.AnswersTo(callTool) || call.Tool.Refusal != nil {
			return next(ctx, call)
		}
		inner, err := g.unwrap(ctx, call)
		if err != nil {
			call.Tool = call.Tool.Disabled(err)
			call.Arguments = nil // nobody can say which of them are secret
			return next(ctx, call)
		}
		return next(ctx, inner)
	}
}

func (g *gateway) unwrap(ctx context.Context, call tool.Call) (tool.Call, error) {
	args, err := steps.RepairAll(call.Arguments, call.Tool.Input)
	if err != nil {
		return call, err
	}
	name := args.Text("name")
	t, ok := g.named(name)
	if !ok {
		g.ready(ctx)
		t, ok = g.named(name)
	}
	if !ok {
		closest, _ := g.rank(ctx, nil, name, 3)
		similar := tool.Names(plainTools(closest))
		return call, fmt.Errorf("there is no tool %.80q; use find_tools. The closest: %v", name, similar)
	}
	// So that MCP_CONFIRM=call_tool covers every tool.
	t.Aliases = slices.Concat(t.Aliases, call.Tool.Aliases, []string{call.Tool.Name})
	call.Tool = t.Tool
	call.Arguments = nil
	if arguments := args.Get("arguments"); arguments != nil {
		call.Arguments = arguments.JSON()
	}
	return call, nil
}
