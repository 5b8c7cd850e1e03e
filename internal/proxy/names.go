package proxy

import (
	"fmt"
	"hash/crc32"
	"maps"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/proxy/config"
)

const maxName = 64

// A Tool is a server's tool under a name that no other in the pool has.
type Tool struct {
	tool.Tool
	OwnName string // on its server
	Server  *Server
}

// A Prompt is a server's prompt and the name that it has in the pool.
type Prompt struct {
	*mcp.Prompt
	PoolName string
	Server   *Server
}

// A claim is a server's use of a name for a tool or a prompt.
type claim struct {
	kind, name     string
	server, prefix string
}

// Offers returns the tools and prompts of every server that has connected. Those of one that is restarting stay.
func (p *Pool) Offers() (tools []Tool, prompts []Prompt) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.settled || p.names == nil {
		p.names = map[claim]string{} // so far, the order of the file decides
	}
	// A server that has left the file gives up its names.
	maps.DeleteFunc(p.names, func(c claim, _ string) bool {
		s := find(p.servers, c.server)
		return s == nil || s.Prefix != c.prefix
	})
	taken := map[[2]string]bool{}
	for c, name := range p.names {
		taken[[2]string{c.kind, name}] = true
	}
	nameOf := func(c claim) string {
		for attempt := 0; p.names[c] == ""; attempt++ {
			if name := c.candidate(attempt, maxName-len(p.options.Prefix)); !taken[[2]string{c.kind, name}] {
				p.names[c] = name
				taken[[2]string{c.kind, name}] = true
			}
		}
		return p.names[c]
	}
	for _, s := range p.servers {
		catalogue := s.Status().Catalogue
		for _, t := range catalogue.Tools {
			pooled := Tool{t.WithOverlapsPrefixed(s.Prefix), t.Name, s}
			pooled.Name = nameOf(claim{"tool", t.Name, s.Name, s.Prefix})
			if name := s.shapeOf(t.Name).Name; name != "" {
				pooled.RealName = pooled.Name
				pooled.Tool = pooled.Renamed(nameOf(claim{"tool", name, s.Name, s.Prefix}))
			}
			tools = append(tools, pooled)
		}
		for _, prompt := range catalogue.Prompts {
			prompts = append(prompts, Prompt{prompt, nameOf(claim{"prompt", prompt.Name, s.Name, s.Prefix}), s})
		}
	}
	return tools, prompts
}

// candidate is the prefixed name, then that with the server's name, then that with a number.
func (c claim) candidate(attempt, room int) string {
	name := c.prefix + c.name
	if attempt > 0 {
		name = c.server + "_" + c.name
	}
	if attempt > 1 {
		name += fmt.Sprint("_", attempt)
	}
	name = config.Portable(name)
	if len(name) > room || name == "" {
		// The checksum keeps apart names that differ only in the part that is cut.
		checksum := fmt.Sprintf("_%08x", crc32.ChecksumIEEE([]byte(name)))
		name = name[:min(len(name), max(0, room-len(checksum)))] + checksum
	}
	return name
}
