package browser

import (
	"cmp"
	"context"
	"embed"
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
//
//go:embed js/*.js
var scripts embed.FS

// exported lists the scripts' functions that Go calls.
const exported = `outline, holder, element, strangers, introduce, seek, selectText, windowSize, aim, middle, corners, through, scrollPane,
prepare, isChecked, valueAt, paste, copy, choose, pickerAt, watch, hasReacted, drawn, quiet, awaitsPicture,
kindOfText, isField, focusField, isPart, sliderAt, trackPoint, slidingList`

// notInstalled is thrown by a call into a document that has not been given the scripts yet.
const notInstalled = refusal("not installed")

// A refusal is a script's own reason for not doing something.
type refusal string

func (r refusal) Error() string { return string(r) }

// A frame is one document of a tab.
type frame struct {
	session devtools.Session
	world   runtime.ExecutionContextID
	parent  *frame // nil at the top
	holder  int    // the number of its iframe element in the parent
	// document is set for a frame that shares its parent's session.
	document cdp.BackendNodeID
}

// enter reaches the document that a frame holds now.
func enter(ctx context.Context, s devtools.Session, id cdp.FrameID) (*frame, error) {
	// Frames that shared a world would share their elements' objects, and instanceof fails on another frame's.
	name := "cua " + string(id)
	world, err := devtools.Call(ctx, s, page.CreateIsolatedWorld, page.CreateIsolatedWorldParams{FrameID: id, WorldName: name})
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
	defer parent.release(element.ObjectID)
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
	if document := described.Node.ContentDocument; document != nil && f.session == parent.session {
		f.document = document.BackendNodeID
	}
	return f, nil
}

func (f *frame) release(id runtime.RemoteObjectID) {
	devtools.Send(f.session, runtime.ReleaseObject, runtime.ReleaseObjectParams{ObjectID: id})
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

// invoke calls a function of the scripts. An argument that is a runtime.RemoteObjectID arrives as that object.
func (f *frame) invoke(ctx context.Context, asJSON bool, function string, args ...any) (*runtime.RemoteObject, error) {
	// One long string crosses the protocol several times faster than a tree of values.
	const call = `async function (name, asJSON, ...args) {
if (!globalThis.cua?.outline) throw '` + string(notInstalled) + `'
const result = await globalThis.cua[name](...args)
return asJSON ? JSON.stringify(result ?? null) : result }`
	args = append([]any{function, asJSON}, args...)
	result, err := f.call(ctx, call, args...)
	if !errors.Is(err, notInstalled) {
		return result, err
	}
	if err := f.install(ctx); err != nil {
		return nil, err
	}
	return f.call(ctx, call, args...)
}

func (f *frame) install(ctx context.Context) error {
	files, err := scripts.ReadDir("js")
	if err != nil {
		return err
	}
	var source strings.Builder
	for _, file := range files {
		script, err := scripts.ReadFile("js/" + file.Name())
		if err != nil {
			return err
		}
		source.Write(script)
	}
	_, err = f.call(ctx, "function () {\n"+source.String()+"\nglobalThis.cua = { "+exported+" } }")
	return err
}

func (f *frame) call(ctx context.Context, source string, args ...any) (*runtime.RemoteObject, error) {
	params := runtime.CallFunctionOnParams{FunctionDeclaration: source, ExecutionContextID: f.world, AwaitPromise: new(true)}
	for _, arg := range args {
		if id, isObject := arg.(runtime.RemoteObjectID); isObject {
			params.Arguments = append(params.Arguments, &runtime.CallArgument{ObjectID: id})
			continue
		}
		encoded, err := json.Marshal(arg)
		if err != nil {
			return nil, err
		}
		params.Arguments = append(params.Arguments, &runtime.CallArgument{Value: encoded})
	}
	reply, err := devtools.Call(ctx, f.session, runtime.CallFunctionOn, params)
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
