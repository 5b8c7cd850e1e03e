package toolbox

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/proxy/schema"
	"github.com/mcps/mcps/internal/text/clip"
)

// A gateway with discovery offers only two tools: one that finds the others, and one that calls them. A small model
// manages neither step. So the tools that are found become tools like any other, and the first search is made for it.

const (
	findTools = "find_tools"
	callTool  = "call_tool"
	// foundMark is among the aliases of a tool that was found.
	foundMark = "found by discovery"
	// maxFound is how many such tools a task keeps.
	maxFound = 20
	maxQuery = 500
)

// plainTool matches a found tool in a gateway's plain result.
var plainTool = regexp.MustCompile("(?m)^name: (\\S+)\ndescription:(?: (.*)|\n`{3,}\n((?s:.*?))\n`{3,})\narguments: (.*)$")

func isFound(t tool.Tool) bool { return slices.Contains(t.Aliases, foundMark) }

// withToolsFor puts the tools that fit a task before the gateway's own.
func (b *Toolbox) withToolsFor(ctx context.Context, task string, tools []tool.Tool) []tool.Tool {
	var found []tool.Tool
	for _, t := range tools {
		if _, ok := callerFor(t, tools); ok {
			query := jsontree.Encode(map[string]string{"query": clip.Head(task, maxQuery)})
			result := b.Handle(ctx, tool.Call{Tool: t, Arguments: query, Caller: tool.Caller(ctx)})
			found = append(found, foundIn(result, t, tools)...)
		}
	}
	return withNew(tools, found)
}

// callerFor returns the tool that calls what the given one finds, if that is a gateway's find_tools.
func callerFor(finder tool.Tool, tools []tool.Tool) (tool.Tool, bool) {
	prefix, isFinder := strings.CutSuffix(finder.Name, findTools)
	i := slices.Index(tool.Names(tools), prefix+callTool)
	if !isFinder || i < 0 {
		return tool.Tool{}, false
	}
	return tools[i], true
}

// foundIn returns the tools in a result of find_tools, and none for any other result.
func foundIn(result tool.Result, called tool.Tool, tools []tool.Tool) (found []tool.Tool) {
	caller, ok := callerFor(called, tools)
	if !ok {
		return nil
	}
	for _, listed := range jsontree.ParseContainer(string(result.Structured)).List("tools") {
		found = append(found, through(caller, listed.Text("name"), listed.Text("description"), listed.Get("arguments")))
	}
	if result.Structured == nil {
		for _, listed := range plainTool.FindAllStringSubmatch(result.Text(), -1) {
			found = append(found, through(caller, listed[1], listed[2]+listed[3], jsontree.ParseContainer(listed[4])))
		}
	}
	return found
}

func through(caller tool.Tool, name, description string, arguments *jsontree.Node) tool.Tool {
	input := schema.Parse(arguments)
	input.Verbatim = cmp.Or(arguments, jsontree.NewObject()).JSON() // the gateway repairs them
	handle := func(ctx context.Context, call tool.Call) tool.Result {
		call.Tool = caller
		inner := cmp.Or(jsontree.ParseContainer(string(call.Arguments)), jsontree.NewObject())
		call.Arguments = jsontree.NewObject().Set("name", jsontree.NewString(name)).Set("arguments", inner).JSON()
		return caller.Handle(ctx, call)
	}
	return tool.Tool{Spec: tool.Spec{Name: name, Description: description, Input: input, Aliases: []string{foundMark}}, Handle: handle}
}

// withNew puts found tools before those that there are, unless their names are taken or there are too many.
func withNew(tools, found []tool.Tool) []tool.Tool {
	var added []tool.Tool
	room := maxFound - len(slices.DeleteFunc(slices.Clone(tools), func(t tool.Tool) bool { return !isFound(t) }))
	for _, t := range found {
		if len(added) < room && !slices.Contains(tool.Names(slices.Concat(added, tools)), t.Name) {
			added = append(added, t)
		}
	}
	return append(added, tools...)
}
