package main

import (
	"context"
	"regexp"

	"github.com/mcps/mcps/internal/mcp/simple"
	"github.com/mcps/mcps/internal/mcp/tool"
)

type queryArgs struct {
	Query string `json:"query" help:"A name, or what the code does"`
}

type symbolArgs struct {
	Name string `json:"name" alias:"symbol,query" help:"A function, method or class"`
}

type fileArgs struct {
	Path string `json:"path" alias:"file,file_path" help:"A source file"`
}

// nameInPhrase matches a name with its kind before or after it, as in "the parse function".
var nameInPhrase = regexp.MustCompile(`(?i)^(?:the )?(?:(?:function|method|class|type) )?(\S+)(?: (?:function|method|class|type))?$`)

func simpleTools(full []tool.Tool) []tool.Tool {
	set := &simple.Set{Full: full}
	simple.Add(set, simple.Spec{
		Name: "search_code", Full: "codemogger_search", Description: "Find where something is defined: its file and its code.",
	}, func(_ context.Context, args queryArgs) (simple.Args, error) {
		return simple.Args{"query": args.Query, "limit": 3}, nil
	})
	simple.Add(set, simple.Spec{Name: "find_callers", Full: "codemogger_references", Description: "List the places that call or use a name."},
		func(ctx context.Context, args symbolArgs) (simple.Args, error) {
			name := nameInPhrase.ReplaceAllString(args.Name, "$1")
			if name != args.Name {
				simple.Notes(ctx).Addf("%q was taken as %s.", args.Name, name)
			}
			return simple.Args{"name": name}, nil
		})
	simple.Add(set, simple.Spec{Name: "list_functions", Full: "codemogger_outline", Description: "List the definitions in a named file."},
		func(_ context.Context, args fileArgs) (simple.Args, error) {
			return simple.Args{"path": args.Path}, nil
		})
	return set.Tools
}
