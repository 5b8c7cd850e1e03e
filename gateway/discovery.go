package main

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/mcps/mcps/gateway/internal/config"
	"github.com/mcps/mcps/gateway/internal/finder"
	"github.com/mcps/mcps/gateway/internal/fleet"
	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/mcp/plaintext"
	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/mcp/steps"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/proxy"
	"github.com/mcps/mcps/internal/search/model"
	"github.com/mcps/mcps/internal/store/datadir"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/internal/text/note"
)

const (
	callTool      = "call_tool"
	searchedTools = 10
)

// discovery offers two tools in place of all others: one that finds them, and one that calls them.
type discovery struct {
	*hub
	meaning *finder.Meaning // nil without a model
	latest  atomic.Pointer[searchable]
}

// searchable is one list of tools. A search can take seconds, so a new list replaces it whole.
type searchable struct {
	tools []proxy.Tool
	index func() *finder.Index
}

func (d *discovery) setTools(tools []proxy.Tool) {
	d.latest.Store(&searchable{tools, sync.OnceValue(func() *finder.Index { return newIndex(tools) })})
}

func (d *discovery) close() {
	if d.meaning != nil {
		d.meaning.Close()
	}
}

type findArgs struct {
	Query string `json:"query"           help:"What you want to do, in English"`
	Limit int    `json:"limit,omitempty" help:"Most tools; ask for several"     default:"5" min:"1"`
}

type findResult struct {
	Tools        []foundTool `json:"tools"`
	Instructions string      `json:"instructions,omitempty"`
	Note         note.List   `json:"note,omitempty"`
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
		description := plaintext.Value(t.Description)
		parts = append(parts, fmt.Sprintf("name: %s\ndescription:%s\narguments: %s", t.Name, description, jsontree.Encode(t.Arguments)))
	}
	if r.Instructions != "" {
		parts = append(parts, "instructions:"+plaintext.Value(r.Instructions))
	}
	return strings.Join(parts, "\n\n")
}

type callArgs struct {
	Name      string         `json:"name"                alias:"tool" help:"A name from find_tools"`
	Arguments map[string]any `json:"arguments,omitempty" alias:"args" help:"Its arguments"`
}

func (d *discovery) ownTools() []tool.Tool {
	find := tool.Spec{Name: "find_tools", Description: "Find tools for a task, then use call_tool.", Effect: tool.Reads}
	// The names tell a model what is worth asking for, but a key must not learn of others' servers.
	if !slices.ContainsFunc(d.access.Keys.File().Keys, func(k *config.Key) bool { return k.Servers != nil || k.Include != nil }) {
		var names []string
		for _, s := range d.access.Keys.File().Servers {
			if !s.Disabled {
				names = append(names, s.Name)
			}
		}
		find.Description += " Covers: " + clip.Abbreviate(strings.Join(names, ", "), 300)
	}
	call := tool.Spec{
		Name:        callTool,
		Description: "Call a tool that find_tools returned.",
		OpenWorld:   true,
		Input:       tool.Arguments[callArgs](),
	}
	if d.env.ReadOnly {
		call.Effect = tool.Reads
	}
	// call_tool needs no handler, since unwrapCall puts the tool that it names in its place.
	return []tool.Tool{tool.New(find, d.find), {Spec: call}}
}

func (d *discovery) find(ctx context.Context, args findArgs) (findResult, error) {
	d.fleet.Fresh(ctx)
	var result findResult
	var servers []*fleet.Member
	best, shortfall := d.rank(ctx, d.meaning, args.Query, args.Limit)
	for _, t := range best {
		found := foundTool{Name: t.Name, Description: t.Description}
		if err := json.Unmarshal(jsontree.Encode(t.Input), &found.Arguments); err != nil {
			return result, err
		}
		result.Tools = append(result.Tools, found)
		if m := d.fleet.Find(t.Server.Name); m != nil && !slices.Contains(servers, m) {
			servers = append(servers, m)
		}
	}
	room := d.env.Limit.Room()
	result.Instructions = clip.Middle(instructions(servers), clip.Aside.Of(room))
	var running, missing []string
	for _, s := range d.reachable(ctx) {
		if s.Usable() {
			running = append(running, s.Name)
		} else if !s.Disabled {
			missing = append(missing, s.Name)
		}
	}
	if len(result.Tools) == 0 {
		result.Note.Addf("No tool matches. Try other words, or the name of a server: %s.", strings.Join(running, ", "))
	}
	if len(missing) > 0 {
		result.Note.Addf("Not running now: %s.", strings.Join(missing, ", "))
	}
	if fitting := tool.Fit(result.Tools, room-clip.Size(result.Instructions)); len(fitting) < len(result.Tools) {
		result.Note.Addf("%d more tools did not fit; search for them in other words.", len(result.Tools)-len(fitting))
		result.Tools = fitting
	}
	result.Note.Add(shortfall)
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
func (d *discovery) rank(ctx context.Context, meaning *finder.Meaning, query string, limit int) (best []proxy.Tool, shortfall string) {
	latest, k := d.latest.Load(), d.key(ctx)
	tools := latest.tools
	if len(tools) == 0 {
		return nil, ""
	}
	positions, shortfall := latest.index().Rank(ctx, meaning, query, limit, func(i int) bool { return d.access.Rights.Allows(k, tools[i]) })
	for _, i := range positions {
		best = append(best, tools[i])
	}
	return best, shortfall
}

// namesFor is the dashboard's search.
func (d *discovery) namesFor(ctx context.Context, query string) []string {
	best, _ := d.rank(ctx, d.meaning, query, searchedTools)
	return tool.Names(plainTools(best))
}

// unwrapCall is the step that turns a call of call_tool into a call of the tool that it names.
// It comes first, so that rights, the audit and MCP_CONFIRM all see the real tool.
func (d *discovery) unwrapCall(next tool.Handler) tool.Handler {
	return func(ctx context.Context, call tool.Call) tool.Result {
		if call.Tool.IsRelayed() || !call.Tool.AnswersTo(callTool) || call.Tool.Refusal != nil {
			return next(ctx, call)
		}
		inner, err := d.unwrap(ctx, call)
		if err != nil {
			call.Tool = call.Tool.Disabled(err)
			call.Tool.Input = d.anyInput()
			return next(ctx, call)
		}
		return next(ctx, inner)
	}
}

func (d *discovery) unwrap(ctx context.Context, call tool.Call) (tool.Call, error) {
	args, err := steps.RepairAll(call.Arguments, call.Tool.Input)
	if err != nil {
		return call, err
	}
	name := args.Text("name")
	if !d.isUsable(ctx, name) {
		d.fleet.Ready(ctx)
	}
	t, ok := d.access.Rights.Named(name)
	if !ok {
		closest, _ := d.rank(ctx, nil, name, 3)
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
