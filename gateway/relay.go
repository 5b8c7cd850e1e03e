package main

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/gateway/internal/access"
	"github.com/mcps/mcps/gateway/internal/activity"
	"github.com/mcps/mcps/gateway/internal/config"
	"github.com/mcps/mcps/gateway/internal/finder"
	"github.com/mcps/mcps/gateway/internal/fleet"
	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/proxy"
)

// A hub is what all the relays work with.
type hub struct {
	env    serve.Env
	access *access.Access
	fleet  *fleet.Fleet
	host   *serve.Host // set by start; doctor connects without one
}

func (h *hub) key(ctx context.Context) *config.Key { return h.access.Keys.Of(ctx) }

func (h *hub) usesDiscovery() bool { return h.access.Keys.File().Discovery }

// isUsable reports whether the caller has such a tool now. If not, that may change once all servers have started.
func (h *hub) isUsable(ctx context.Context, name string) bool {
	t, exists := h.access.Rights.Named(name)
	return exists && h.access.Rights.Allows(h.key(ctx), t)
}

// anyInput stands for the schema of a tool that does not exist. An argument counts as secret if it is one of any tool.
func (h *hub) anyInput() *tool.Schema {
	input := &tool.Schema{Type: "object"}
	tools, _ := h.fleet.Offers()
	for _, t := range tools {
		input.SecretKeys = append(input.SecretKeys, t.Input.Secrets()...)
	}
	return input
}

// reachable returns the servers that the caller may know of.
func (h *hub) reachable(ctx context.Context) []*fleet.Member {
	k := h.key(ctx)
	return slices.DeleteFunc(h.fleet.Members(), func(m *fleet.Member) bool { return !h.access.Rights.Reaches(k, m.Name) })
}

// A relay offers what the servers offer, to each key as far as it may go.
type relay struct {
	*hub
	tools     toolRelay
	prompts   *promptRelay
	resources *resourceRelay
	discovery *discovery

	publishing sync.Mutex
}

func newRelay(h *hub, recorder *activity.Recorder, meaning *finder.Meaning) *relay {
	resources := &resourceRelay{hub: h}
	return &relay{
		hub: h, tools: toolRelay{h, recorder}, prompts: &promptRelay{hub: h, resources: resources}, resources: resources,
		discovery: &discovery{hub: h, meaning: meaning},
	}
}

func (r *relay) middleware() []mcp.Middleware {
	return []mcp.Middleware{r.tools.relayInstructions, r.tools.relay, r.resources.relay, r.prompts.relay}
}

// publish offers what the servers offer now.
func (r *relay) publish() {
	r.publishing.Lock()
	defer r.publishing.Unlock()
	common, usesDiscovery := r.env.Common, r.usesDiscovery()
	tools, prompts := r.fleet.Offers()
	tools = slices.DeleteFunc(tools, func(t proxy.Tool) bool { return common.ReadOnly && t.Effect != tool.Reads })
	listed := plainTools(tools)
	if usesDiscovery {
		listed = r.discovery.ownTools()
	} else {
		tools = slices.DeleteFunc(tools, func(t proxy.Tool) bool { return !common.Prefixed(t.Tool).IsSelected(common.Tools) })
		for i, t := range tools {
			tools[i].Tool = common.Prefixed(t.Tool)
		}
	}
	for i, t := range tools {
		tools[i].Tool = common.Formatted(t.Tool)
	}
	r.access.Rights.SetOffers(r.servers(), tools)
	if r.host == nil {
		return
	}
	if err := r.host.SetTools(listed); err != nil {
		r.env.Log.Error("some tools cannot be offered", "error", err)
	}
	r.discovery.setTools(tools)
	r.prompts.publish(prompts)
	r.resources.publish()
}

func (r *relay) servers() (servers []access.Server) {
	for _, m := range r.fleet.Members() {
		if catalogue := m.Status().Catalogue; !m.Disabled {
			servers = append(servers, access.Server{Name: m.Name, Prefix: m.Prefix, Listed: catalogue.Listing != nil, Known: catalogue.Known})
		}
	}
	return servers
}

// checkNames reports a name in MCP_TOOLS or MCP_CONFIRM that is wrong. One that may belong to a server which is down is let pass.
func (r *relay) checkNames(ctx context.Context) error {
	common := r.env.Common
	if len(common.Tools)+len(common.Confirm) == 0 {
		return nil
	}
	r.fleet.Ready(ctx)
	mayComeLater := func(name string) bool {
		return slices.ContainsFunc(r.fleet.Members(), func(s *fleet.Member) bool {
			return !s.Disabled && !s.Usable() && strings.Contains(strings.ToLower(name), strings.ToLower(s.Prefix))
		})
	}
	offered, _ := r.fleet.Offers()
	tools := plainTools(offered)
	if !r.usesDiscovery() {
		return common.CheckNames(tools, mayComeLater)
	}
	// With discovery, MCP_TOOLS chooses between its two tools, while MCP_CONFIRM may name any.
	listed := serve.Common{Prefix: common.Prefix, Tools: common.Tools}
	confirmed := serve.Common{Prefix: common.Prefix, Confirm: common.Confirm}
	return errors.Join(
		listed.CheckNames(r.discovery.ownTools(), func(string) bool { return false }),
		confirmed.CheckNames(append(tools, r.discovery.ownTools()...), mayComeLater),
	)
}

func plainTools(tools []proxy.Tool) []tool.Tool {
	plain := make([]tool.Tool, len(tools))
	for i, t := range tools {
		plain[i] = t.Tool
	}
	return plain
}
