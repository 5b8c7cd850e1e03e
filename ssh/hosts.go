package main

import (
	"context"
	"slices"

	"github.com/mcps/mcps/internal/mcp/tool"
)

type listedHost struct {
	Host     string `json:"host"`
	HostName string `json:"hostname"`
	Port     int    `json:"port"`
	User     string `json:"user"`
	Via      string `json:"via,omitempty"`
	Default  bool   `json:"default,omitempty"`
}

type listHostsResult struct {
	Hosts []listedHost `json:"hosts"`
	tool.Page
	Allowed     []string `json:"allowed,omitempty"`
	Unavailable int      `json:"unavailable,omitempty"`
}

func (c *client) listHostsTool() tool.Tool {
	return tool.New(tool.Spec{
		Name: "list_hosts", Description: "List the known hosts.", Effect: tool.Reads,
	}, c.listHosts)
}

func (c *client) listHosts(ctx context.Context, args tool.PageArgs) (listHostsResult, error) {
	ctx, finish := withTimeout(ctx, c.waitLimit(0))
	defer finish()
	r, err := c.newResolver(ctx)
	if err != nil {
		return listHostsResult{}, err
	}
	names := r.file.Aliases()
	if r.home != nil {
		names = slices.Insert(names, 0, r.home.Name)
	}
	for _, pattern := range c.Allowed {
		if _, err := (destination{Host: pattern.text}).split(); err == nil && !pattern.network.IsValid() {
			names = append(names, pattern.text)
		}
	}
	result := listHostsResult{Allowed: c.allowedHosts()}
	seen := map[string]bool{}
	var all []listedHost
	for i, name := range names {
		if seen[name] {
			continue
		}
		seen[name] = true
		if t, err := r.resolve(destination{Host: name}); err == nil {
			all = append(all, listedHost{
				Host: name, HostName: t.Host, Port: t.Port, User: t.User, Via: t.Options.Get("proxyjump"), Default: i == 0 && r.home != nil,
			})
		} else {
			result.Unavailable++
		}
	}
	result.Hosts, result.Page = tool.Paginate(all, args, c.env.Limit.Room()-tool.Size(result.Allowed))
	return result, nil
}
