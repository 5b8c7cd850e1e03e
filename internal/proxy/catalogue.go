package proxy

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/mcp/tool"
)

const (
	maxListed      = 5000
	maxDescription = 4000
)

// A Catalogue is what a server offers, under its own names.
type Catalogue struct {
	Summary   string // what the server says that it is for
	Own       string // which of this project's servers it is, if any
	Tools     []tool.Tool
	Prompts   []*mcp.Prompt
	Resources []*mcp.Resource
	Templates []*mcp.ResourceTemplate
	// Unmatched are the patterns of Include and Exclude that name no tool, and so are probably mistyped.
	Unmatched []string
}

func (s *Server) refresh(ctx context.Context, session *mcp.ClientSession) error {
	ctx, cancel := context.WithTimeout(ctx, connectTime)
	defer cancel()
	greeting := session.InitializeResult()
	offers := cmp.Or(greeting.Capabilities, &mcp.ServerCapabilities{})
	info := cmp.Or(greeting.ServerInfo, &mcp.Implementation{})
	own := strings.HasPrefix(info.Title, serve.Family+" ")

	c := Catalogue{Summary: tool.Abbreviate(info.Description, 300)}
	if own {
		c.Own = info.Name
	}
	definitions, err := collect(session.Tools(ctx, nil))
	if err != nil && (offers.Tools != nil || offers.Prompts == nil && offers.Resources == nil) {
		return fmt.Errorf("listing its tools: %w", err)
	}
	c.Unmatched = slices.Concat(s.Include, s.Exclude)
	for _, d := range definitions {
		names := func(pattern string) bool { return s.matches(pattern, d.Name) }
		c.Unmatched = slices.DeleteFunc(c.Unmatched, names)
		wanted := (s.Include == nil || slices.ContainsFunc(s.Include, names)) && !slices.ContainsFunc(s.Exclude, names)
		repeated := slices.ContainsFunc(c.Tools, func(t tool.Tool) bool { return t.Name == d.Name })
		if t := s.relay(d, own); wanted && !repeated && (!s.ReadOnly || t.Effect == tool.Reads) {
			c.Tools = append(c.Tools, t)
		}
	}
	if len(c.Unmatched) > 0 {
		s.note(fmt.Errorf("include or exclude names no tool: %s", strings.Join(c.Unmatched, ", ")))
	}
	// Many servers declare more than they implement, which should not cost them their tools.
	if offers.Prompts != nil {
		c.Prompts, _ = collect(session.Prompts(ctx, nil))
	}
	if offers.Resources != nil {
		c.Resources, _ = collect(session.Resources(ctx, nil))
		c.Templates, _ = collect(session.ResourceTemplates(ctx, nil))
	}

	s.mu.Lock()
	s.status.Catalogue = c
	again := slices.Collect(maps.Keys(s.subscribed))
	isNew := s.session != session
	s.mu.Unlock()
	if isNew {
		for _, uri := range again {
			_ = session.Subscribe(ctx, &mcp.SubscribeParams{URI: uri}) // it may not have survived the restart
		}
		s.enter(Running, session)
	}
	if changed := s.pool.options.Changed; changed != nil {
		changed()
	}
	return nil
}

// matches takes a tool's name with or without the prefix.
func (s *Server) matches(pattern, name string) bool {
	return slices.ContainsFunc([]string{name, s.Prefix + name}, func(name string) bool {
		ok, _ := path.Match(strings.ToLower(portableSlashes.Replace(pattern)), strings.ToLower(portableSlashes.Replace(name)))
		return ok
	})
}

// portableSlashes lets a star match a slash in a name.
var portableSlashes = strings.NewReplacer("/", "_")

func collect[T any](pages iter.Seq2[*T, error]) ([]*T, error) {
	var all []*T
	for item, err := range pages {
		switch {
		case err != nil:
			return all, err
		case len(all) == maxListed:
			return all, errors.New("the list has over 5,000 items")
		case item != nil:
			all = append(all, item)
		}
	}
	return all, nil
}

// relay makes a tool that calls the server. One of this project's repairs its own arguments, and knows their aliases.
func (s *Server) relay(d *mcp.Tool, own bool) tool.Tool {
	hints := cmp.Or(d.Annotations, &mcp.ToolAnnotations{})
	input, _ := json.Marshal(d.InputSchema) // it came as JSON
	spec := tool.Spec{
		Name: d.Name, Description: tool.Abbreviate(cmp.Or(d.Description, d.Title, d.Name), maxDescription), Input: tool.ParseSchema(input),
		Idempotent: hints.IdempotentHint, OpenWorld: hints.OpenWorldHint == nil || *hints.OpenWorldHint,
	}
	if hints.ReadOnlyHint {
		spec.Effect = tool.Reads
	} else if hints.DestructiveHint != nil && !*hints.DestructiveHint {
		spec.Effect = tool.Adds
	}
	// Another's output schema is not passed on: a result that has been cut might not fit it.
	var output *tool.Schema
	if own {
		spec.Input.Verbatim = input
		if d.OutputSchema != nil {
			output = &tool.Schema{}
			output.Verbatim, _ = json.Marshal(d.OutputSchema)
		}
	}
	return tool.Relay(spec, output, func(ctx context.Context, arguments json.RawMessage) (tool.Result, error) {
		return s.callTool(ctx, d.Name, arguments, own)
	})
}
