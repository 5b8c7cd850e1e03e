package tool

import (
	"context"

	"github.com/mcps/mcps/internal/mcp/jsontree"
)

// A Resolver turns a name that was given in place of an id into that id, with a sentence that says so. An id stays as it is.
type Resolver func(ctx context.Context, given string) (id, sentence string, err error)

// Resolving returns the tool with one of its arguments, if it is given, passed through resolve before the handler sees it.
func (t Tool) Resolving(argument string, resolve Resolver) Tool {
	handle := t.Handle
	t.Handle = func(ctx context.Context, call Call) Result {
		arguments := jsontree.ParseContainer(string(call.Arguments))
		given := arguments.Get(argument)
		if !given.Is(jsontree.String) || given.Value == "" {
			return handle(ctx, call)
		}
		id, sentence, err := resolve(WithCaller(ctx, call.Caller), given.Value)
		if err != nil {
			return t.Fail(err)
		}
		given.Value = id
		call.Arguments = arguments.JSON()
		result := handle(ctx, call)
		result.Notes.Add(sentence)
		return result
	}
	return t
}
