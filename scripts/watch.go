package main

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/scripts/internal/catalog"
)

// watchTime is how often the folder is looked at. Change events would miss links and many container mounts.
const watchTime = time.Second

// An offer is what the server has at one time.
type offer struct {
	tools   []tool.Tool
	scripts []catalog.Script // of the folder
	checks  []serve.Check
}

// newOffer joins the entries and what a scan of the folder has found.
func (s *scripts) newOffer(found []*catalog.Finding, err error) (o offer) {
	o.tools = s.entryTools()
	o.checks = []serve.Check{verdict("SCRIPTS_DIR", s.folder.Root, err)}
	for _, file := range found {
		problem := file.Problem
		if problem == nil {
			problem = tool.CheckName(s.env.Environ.Get("MCP_TOOL_PREFIX") + file.ToolName())
		}
		if problem == nil && slices.Contains(tool.Names(o.tools), file.ToolName()) {
			problem = fmt.Errorf("another script is named %s already", file.ToolName())
		}
		switch {
		case errors.Is(problem, catalog.ErrNotExecutable):
			o.checks = append(o.checks, verdict(file.Name, "left out, as "+problem.Error(), nil))
		case problem != nil:
			o.checks = append(o.checks, verdict(file.Name, "", fmt.Errorf("left out: %w", problem)))
		default:
			o.tools = append(o.tools, s.describedTool(file.Script))
			o.checks = append(o.checks, verdict(file.Name, "is the tool "+file.ToolName(), nil))
			o.scripts = append(o.scripts, file.Script)
		}
	}
	return o
}

func (s *scripts) watch(ctx context.Context, host *serve.Host, current offer) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(watchTime):
		}
		found, changed, err := s.folder.Scan(ctx)
		if !changed || ctx.Err() != nil {
			continue
		}
		next := s.newOffer(found, err)
		s.warn(next.checks)
		if reflect.DeepEqual(next.scripts, current.scripts) { // a notice makes clients drop their prompt caches
			continue
		}
		s.publishStates(host, current.scripts, next.scripts)
		if err := host.SetTools(next.tools); err != nil {
			s.env.Log.Error("the tool list was not updated", "error", err)
		}
		current = next
	}
}
