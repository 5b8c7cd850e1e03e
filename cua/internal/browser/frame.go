package browser

import (
	"cmp"
	"context"
	_ "embed" // for the scripts
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"github.com/mcps/mcps/cua/internal/devtools"
)

// The scripts run in a world of their own, which a page can neither see nor change.
var (
	//go:embed js/names.js
	namesScript string
	//go:embed js/outline.js
	outlineScript string
	//go:embed js/actions.js
	actionsScript string
)

// A refusal is a script's own reason for not doing something.
type refusal string

func (r refusal) Error() string { return string(r) }

// A frame is one document of a tab.
type frame struct {
	session devtools.Session
	world   runtime.ExecutionContextID
	parent  *frame // nil at the top
	holder  int    // the number of its iframe element in the parent
}

// enter reaches the document that a frame holds now.
func enter(ctx context.Context, s devtools.Session, id cdp.FrameID) (*frame, error) {
	world, err := devtools.Call(ctx, s, page.CreateIsolatedWorld, page.CreateIsolatedWorldParams{FrameID: id, WorldName: "cua"})
	if err != nil {
		return nil, err
	}
	return &frame{session: s, world: world.ExecutionContextID}, nil
}

// child reaches the document in one of a frame's iframes.
func (c *chrome) child(ctx context.Context, parent *frame, holder int) (*frame, error) {
	element, err := parent.invoke(ctx, false, "holder", holder)
	if err != nil {
		return nil, err
	}
	defer devtools.Send(parent.session, runtime.ReleaseObject, runtime.ReleaseObjectParams{ObjectID: element.ObjectID})
	described, err := devtools.Call(ctx, parent.session, dom.DescribeNode, dom.DescribeNodeParams{ObjectID: element.ObjectID})
	if err != nil {
		return nil, err
	}
	id := described.Node.FrameID
	f, err := enter(ctx, locked(c, func() devtools.Session { return cmp.Or(c.remote[id], parent.session) }), id)
	if err != nil {
		return nil, err
	}
	f.parent, f.holder = parent, holder
	return f, nil
}

// run calls a function of the scripts and decodes its result.
func run[T any](ctx context.Context, f *frame, function string, args ...any) (result T, err error) {
	object, err := f.invoke(ctx, true, function, args...)
	if err != nil {
		return result, err
	}
	var text string
	err = json.Unmarshal(object.Value, &text)
	if err == nil {
		err = json.Unmarshal([]byte(text), &result)
	}
	return result, err
}

func (f *frame) invoke(ctx context.Context, asJSON bool, function string, args ...any) (*runtime.RemoteObject, error) {
	encoded, err := json.Marshal(append([]any{}, args...))
	if err != nil {
		return nil, err
	}
	// One long string crosses the protocol several times faster than a tree of values.
	source := "async function (name, args, asJSON) {\nglobalThis.cua ??= (() => {" + namesScript + outlineScript + actionsScript + `
return { outline, holder, aim, through, prepare, valueAt, choose, scrollPage, drawn, quiet } })()
const result = await globalThis.cua[name](...args)
return asJSON ? JSON.stringify(result ?? null) : result }`
	reply, err := devtools.Call(ctx, f.session, runtime.CallFunctionOn, runtime.CallFunctionOnParams{
		FunctionDeclaration: source, ExecutionContextID: f.world, AwaitPromise: new(true),
		Arguments: []*runtime.CallArgument{{Value: fmt.Appendf(nil, "%q", function)}, {Value: encoded}, {Value: fmt.Append(nil, asJSON)}},
	})
	if err != nil || reply.ExceptionDetails == nil {
		return reply.Result, err
	}
	var reason string
	if thrown := reply.ExceptionDetails.Exception; thrown != nil && json.Unmarshal(thrown.Value, &reason) == nil {
		return nil, refusal(reason)
	}
	return nil, fmt.Errorf("the page could not be read: %.200s", reply.Result.Description)
}

// replaced reports whether a call failed because its document has given way to another.
func replaced(err error) bool {
	failure, ok := errors.AsType[*cdproto.Error](err)
	return ok && slices.ContainsFunc([]string{"context", "navigated", "frame", "session", "not attached"}, func(word string) bool {
		return strings.Contains(strings.ToLower(failure.Message), word)
	})
}
