package proxy

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/mcp/steps"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/proxy/config"
)

// chooseTools applies the entry's include, exclude, read_only and reshape.
func (s *Server) chooseTools(c *Catalogue, definitions []*jsontree.Node) {
	seen := map[string]bool{}
	for _, definition := range definitions {
		name := definition.Text("name")
		c.Known = append(c.Known, name)
		for _, overlap := range s.overlaps(definition) {
			c.Known = append(c.Known, overlap.Names...)
		}
		if seen[name] || s.Include != nil && !s.isAmong(s.Include, name) || s.isAmong(s.Exclude, name) {
			continue
		}
		seen[name] = true
		if err := cmp.Or(unusable(definition), s.checkSchemas(c, definition)); err != nil {
			c.Remarks = append(c.Remarks, fmt.Sprintf("left out: %.64q, as %v", name, err))
			continue
		}
		if takeAppOut(definition) {
			c.Remarks = append(c.Remarks, fmt.Sprintf("%.64q is offered without its app", name))
		}
		t, err := reshape(s.newTool(definition, c.Own != ""), s.shapeOf(name))
		if err != nil {
			c.Mistakes = append(c.Mistakes, err.Error())
			t = t.Disabled(fmt.Errorf("nothing was done, because of a mistake in the entry of %s: %w", s.Name, err))
		}
		if !s.ReadOnly || t.Effect == tool.Reads {
			c.Tools = append(c.Tools, t)
		}
	}
	for _, pattern := range s.unmatched(s.Include, c.Known) {
		c.Mistakes = append(c.Mistakes, fmt.Sprintf("its include has %q, which names no tool", pattern))
	}
	grave := s.checkShapes(c.Known)
	for _, pattern := range s.unmatched(s.Exclude, c.Known) {
		grave = append(grave, fmt.Sprintf("its exclude has %q, which names no tool", pattern))
	}
	if len(grave) == 0 {
		return
	}
	c.Mistakes = append(c.Mistakes, grave...)
	// Any of the tools may be the one that was meant.
	refusal := fmt.Errorf("nothing was done: the server %s is stopped, because %s", s.Name, grave[0])
	for i, t := range c.Tools {
		c.Tools[i] = t.Disabled(refusal)
	}
}

// isAmong takes a tool's own name, with or without the server's prefix.
func (s *Server) isAmong(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		return config.Matches(pattern, name) || config.Matches(pattern, s.Prefix+name)
	})
}

func (s *Server) unmatched(patterns, names []string) []string {
	return slices.DeleteFunc(slices.Clone(patterns), func(pattern string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return s.isAmong([]string{pattern}, name) })
	})
}

// checkEffects refuses a call that would do what an excluded tool does.
func (s *Server) checkEffects(ctx context.Context, call tool.Call) error {
	if other := steps.GuardedEffect(ctx, call, func(name string) bool { return s.isAmong(s.Exclude, name) }); other != "" {
		return fmt.Errorf("this call would do what %s does, which is excluded, so nothing was done", other)
	}
	return nil
}
