package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/proxy"
)

// key returns the caller's rights. A key that has just left the file has none.
func (g *gateway) key(ctx context.Context) *key {
	caller := tool.Caller(ctx)
	if isCommon(caller) {
		return &key{name: caller, admin: true}
	}
	if k := g.plan().named(caller); k != nil && !k.isExpired() {
		return k
	}
	return &key{name: caller, servers: []string{}}
}

// variables is for the servers that run once per key.
func (g *gateway) variables(caller string) (variables map[string]string, known bool) {
	if k := g.plan().named(caller); k != nil {
		return k.env, !k.isExpired()
	}
	// Where nobody signs in, a proxy in front may name callers of its own.
	return nil, isCommon(caller) || g.env.Site.Addr == "" || g.env.Site.NoAuth
}

// checkRights is the step that holds a call to its key. It only marks the call as refused, so that the audit still sees it.
func (g *gateway) checkRights(next tool.Handler) tool.Handler {
	return func(ctx context.Context, call tool.Call) tool.Result {
		if isRelayed(call.Tool) && call.Tool.Refusal == nil {
			t, ok := g.named(call.Tool.Name)
			if ok {
				call.Tool.Handle = t.Handle // its server may have been replaced since the call came
				call.Tool.Refusal = g.key(ctx).allows(t)
			} else {
				call.Tool.Refusal = fmt.Errorf("the tool %s is gone, so nothing was done", call.Tool.Name)
			}
		}
		return next(ctx, call)
	}
}

func (k *key) allows(t proxy.Tool) error {
	switch {
	case !k.reaches(t.Server), k.include != nil && !matchesAny(k.include, t), matchesAny(k.exclude, t):
		return fmt.Errorf("the key %s may not use %s, so nothing was done", k.name, t.Name)
	case k.readOnly && t.Effect != tool.Reads:
		return fmt.Errorf("the key %s is read-only, and %s can change things, so nothing was done", k.name, t.Name)
	}
	return nil
}

// matchesAny takes a tool's name as it is listed, with or without MCP_TOOL_PREFIX, and as its server has it.
func matchesAny(patterns []string, t proxy.Tool) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		names := append([]string{t.Name, t.OwnName, t.Server.Prefix + t.OwnName}, t.Aliases...)
		return slices.ContainsFunc(names, func(name string) bool { return proxy.Matches(pattern, name) })
	})
}

// checkPatterns reports a pattern that matches no tool. It is probably mistyped, and then withholds or confirms nothing.
func (g *gateway) checkPatterns() error {
	tools, _ := g.pool.Offers()
	for i, t := range tools {
		tools[i].Tool = g.env.Common.Prefixed(t.Tool)
	}
	var problems []error
	check := func(owner string, patterns []string) {
		for _, pattern := range patterns {
			matched := slices.ContainsFunc(tools, func(t proxy.Tool) bool { return matchesAny([]string{pattern}, t) })
			if !matched && !strings.EqualFold(pattern, allChanges) {
				problems = append(problems, fmt.Errorf("%s has the pattern %q, which names no tool", owner, pattern))
			}
		}
	}
	for _, s := range g.plan().servers {
		check("the server "+s.Name, s.Confirm)
	}
	for _, k := range g.plan().keys {
		check("the key "+k.name, slices.Concat(k.include, k.exclude, k.confirm))
	}
	return errors.Join(problems...)
}

// usable returns the tools that the caller may call.
func (g *gateway) usable(ctx context.Context) []proxy.Tool {
	k := g.key(ctx)
	g.mu.RLock()
	defer g.mu.RUnlock()
	return slices.DeleteFunc(slices.Clone(g.tools), func(t proxy.Tool) bool { return k.allows(t) != nil })
}

// reachable returns the servers that the caller may know of.
func (g *gateway) reachable(ctx context.Context) []*proxy.Server {
	k := g.key(ctx)
	return slices.DeleteFunc(g.pool.Servers(), func(s *proxy.Server) bool { return !k.reaches(s) })
}
