package access

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcps/mcps/gateway/internal/config"
	"github.com/mcps/mcps/internal/mcp/steps"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/proxy"
	proxyconfig "github.com/mcps/mcps/internal/proxy/config"
)

// A Server is what the rules need to know of one that is not disabled.
type Server struct {
	Name, Prefix string
	// Listed says that its tools are known. Known has their own names, also of those that it does not offer.
	Listed bool
	Known  []string
}

// rules are the file's patterns, held to the tools that there are. They never change once they are in use.
type rules struct {
	prefix  string // MCP_TOOL_PREFIX
	file    *config.File
	doubt   config.Doubt
	servers []Server
	tools   []proxy.Tool

	// resolve makes the rest.
	byName map[string]proxy.Tool
	// faults has why a server's tools are stopped for a key or, under "", for everybody.
	faults map[keyAnd]string
	// scopes has, for a pattern in a key's include, the servers that the file had when the pattern was first read.
	scopes map[keyAnd][]string
	// meant has the one server whose tools such a pattern may name without their prefix.
	meant    map[keyAnd]string
	problems []string
}

// keyAnd is the name of a key, with that of a server or a pattern.
type keyAnd struct{ key, other string }

func (r *rules) resolve(before *rules) {
	r.byName = map[string]proxy.Tool{}
	for _, t := range r.tools {
		r.byName[t.Name] = t
	}
	r.faults, r.scopes, r.meant = map[keyAnd]string{}, map[keyAnd][]string{}, map[keyAnd]string{}
	r.problems = nil
	var inFile []string
	for _, entry := range r.file.Servers {
		if !entry.Disabled {
			inFile = append(inFile, entry.Name)
		}
		own := slices.DeleteFunc(slices.Clone(r.servers), func(s Server) bool { return s.Name != entry.Name })
		r.checkGuards("", "the server "+entry.Name, withoutChanges(entry.Confirm), own)
	}
	for _, k := range r.file.Keys {
		r.checkGuards(k.Name, "the key "+k.Name, slices.Concat(k.Exclude, withoutChanges(k.Confirm)), r.servers)
		for _, pattern := range k.Include {
			scope, known := before.scopes[keyAnd{k.Name, pattern}]
			if !known {
				scope = inFile
			}
			r.resolveInclude(k, pattern, scope)
		}
	}
}

func isAllChanges(pattern string) bool { return strings.EqualFold(pattern, allChanges) }

func withoutChanges(patterns []string) []string {
	return slices.DeleteFunc(slices.Clone(patterns), isAllChanges)
}

// checkGuards stops the servers that a pattern which names no tool may have been meant for.
func (r *rules) checkGuards(key, owner string, patterns []string, servers []Server) {
	for _, pattern := range patterns {
		if slices.ContainsFunc(servers, func(s Server) bool { return r.namesToolOf(pattern, s) }) {
			continue
		}
		for _, s := range r.suspects(pattern, servers) {
			if s.Listed {
				fault := fmt.Sprintf("%s guards %q, which names no tool, so it stops all of %s", owner, pattern, s.Name)
				r.faults[keyAnd{key, s.Name}] = fault
				r.problems = append(r.problems, fault)
			}
		}
	}
}

// suspects returns the servers whose prefix a pattern has, or all if it has no server's.
func (r *rules) suspects(pattern string, servers []Server) []Server {
	hasPrefix := func(prefix string) bool {
		return prefix != "" && (proxyconfig.Matches(prefix+"*", pattern) || proxyconfig.Matches(r.prefix+prefix+"*", pattern))
	}
	if len(servers) == 1 || !slices.ContainsFunc(r.file.Servers, func(s config.Server) bool { return hasPrefix(s.Prefix) }) {
		return servers
	}
	return slices.DeleteFunc(slices.Clone(servers), func(s Server) bool { return !hasPrefix(s.Prefix) && s.Prefix != "" })
}

func (r *rules) namesToolOf(pattern string, s Server) bool {
	patterns := []string{pattern}
	return slices.ContainsFunc(s.Known, func(own string) bool { return r.fits(patterns, own) || r.fits(patterns, s.Prefix+own) }) ||
		slices.ContainsFunc(r.tools, func(t proxy.Tool) bool { return t.Server.Name == s.Name && r.matches(patterns, t) })
}

// resolveInclude ties a tool's short name to one server, so that it never reaches into one that is added later.
func (r *rules) resolveInclude(k *config.Key, pattern string, scope []string) {
	r.scopes[keyAnd{k.Name, pattern}] = scope
	var fitting []string
	allListed := true
	for _, s := range r.servers {
		if !slices.Contains(scope, s.Name) {
			continue
		}
		allListed = allListed && s.Listed
		if slices.ContainsFunc(s.Known, func(own string) bool { return r.fits([]string{pattern}, own) }) {
			fitting = append(fitting, s.Name)
		}
	}
	switch {
	case !allListed: // the one that was meant may be the one that has not answered
	case len(fitting) == 1:
		r.meant[keyAnd{k.Name, pattern}] = fitting[0]
	case len(fitting) > 1 && k.Servers == nil && !strings.HasPrefix(pattern, "*"):
		r.problems = append(r.problems, fmt.Sprintf("the key %s includes %q, which fits tools of %s, and so gives none; "+
			"put the server's prefix before it, or list the key's servers", k.Name, pattern, strings.Join(fitting, " and ")))
	case len(r.servers) > 0 && !slices.ContainsFunc(r.servers, func(s Server) bool { return r.namesToolOf(pattern, s) }):
		r.problems = append(r.problems, fmt.Sprintf("the key %s includes %q, which names no tool", k.Name, pattern))
	}
}

// fits takes a name with or without MCP_TOOL_PREFIX.
func (r *rules) fits(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		return proxyconfig.Matches(pattern, name) || r.prefix != "" && proxyconfig.Matches(pattern, r.prefix+name)
	})
}

// matches takes a tool's name as it is listed, and as its server has it.
func (r *rules) matches(patterns []string, t proxy.Tool) bool {
	return len(patterns) > 0 && (r.fits(patterns, t.OwnName) || r.matchesInFull(patterns, t))
}

func (r *rules) matchesInFull(patterns []string, t proxy.Tool) bool {
	return slices.ContainsFunc(append(t.AllNames(), t.Server.Prefix+t.OwnName), func(name string) bool { return r.fits(patterns, name) })
}

func (r *rules) includes(k *config.Key, t proxy.Tool) bool {
	return k.Include == nil || slices.ContainsFunc(k.Include, func(pattern string) bool {
		patterns, t := []string{pattern}, t
		if t.RealName != "" && !t.AnswersTo(pattern) {
			// A new name that happens to fit a pattern gives no right.
			t.Name = t.RealName
			t.Aliases = nil
		}
		// A key that lists its servers, or a pattern that starts with a star, says itself how far it reaches.
		if k.Servers != nil || strings.HasPrefix(pattern, "*") || r.meant[keyAnd{k.Name, pattern}] == t.Server.Name {
			return r.matches(patterns, t)
		}
		isForServer := proxyconfig.Matches(t.Server.Prefix+"*", strings.TrimPrefix(pattern, r.prefix)) ||
			slices.Contains(r.scopes[keyAnd{k.Name, pattern}], t.Server.Name)
		return t.Server.Prefix != "" && isForServer && r.matchesInFull(patterns, t)
	})
}

func (r *rules) allows(k *config.Key, t proxy.Tool) error {
	switch {
	case k.Servers != nil && !slices.Contains(k.Servers, t.Server.Name), !r.includes(k, t), r.matches(k.Exclude, t):
		return fmt.Errorf("the key %s may not use %s, so nothing was done", k.Name, t.Name)
	case k.ReadOnly && t.Effect != tool.Reads:
		return fmt.Errorf("the key %s is read-only, and %s can change things, so nothing was done", k.Name, t.Name)
	}
	return nil
}

func (r *rules) allowsEffects(ctx context.Context, k *config.Key, call tool.Call) error {
	if other := steps.GuardedEffect(ctx, call, func(name string) bool { return r.fits(k.Exclude, name) }); other != "" {
		return fmt.Errorf("this call would do what %s does, which the key %s may not use, so nothing was done", other, k.Name)
	}
	return nil
}

func (r *rules) isDoubted(k *config.Key, server string) bool {
	return r.doubt.All || slices.Contains(r.doubt.Keys, k.Name) || slices.Contains(r.doubt.Servers, server)
}

// stopped says why a tool cannot be used until the file is mended. It stays listed, since some clients list only once.
func (r *rules) stopped(k *config.Key, t proxy.Tool) error {
	if r.isDoubted(k, t.Server.Name) {
		return errors.New("nothing was done, because the gateway's file has a mistake, and an edit in it may limit this call; " +
			"its log and its dashboard name the line")
	}
	if fault := cmp.Or(r.faults[keyAnd{"", t.Server.Name}], r.faults[keyAnd{k.Name, t.Server.Name}]); fault != "" {
		return fmt.Errorf("nothing was done, because of a mistake in the gateway's file: %s", fault)
	}
	return nil
}

// guards reports whether a confirm list covers a call, by its tool or by its effect.
func (r *rules) guards(ctx context.Context, patterns []string, t proxy.Tool, call tool.Call) bool {
	return r.matches(patterns, t) ||
		t.Effect != tool.Reads && slices.ContainsFunc(patterns, isAllChanges) ||
		steps.GuardedEffect(ctx, call, func(name string) bool { return r.fits(patterns, name) }) != ""
}
