package browser

import (
	"context"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/domdebugger"
	"github.com/chromedp/cdproto/runtime"

	"github.com/mcps/mcps/cua/internal/devtools"
	"github.com/mcps/mcps/internal/system/background"
)

const (
	// maxNewListeners is how many elements with a listener one reading of a document takes in. The next takes as many more.
	maxNewListeners = 3000
	// A framework's root listens for every event there is, on behalf of the whole page.
	maxEventTypes = 30
)

// gestureOf returns the bit, as in targets.js, of the gesture that causes an event.
func gestureOf(event string) int {
	switch event {
	case "click", "mouseup", "pointerup":
		return 1
	case "mousedown", "pointerdown":
		return 1 | 32
	case "dblclick":
		return 2
	case "contextmenu":
		return 4
	case "mouseenter", "mouseover", "pointerenter", "pointerover":
		return 8
	case "drop":
		return 16
	}
	return 0
}

// listeners returns the gestures that the elements of a document listen for. No script can see those, so the debugger is asked.
func (f *frame) listeners(ctx context.Context) (map[cdp.BackendNodeID]int, error) {
	document, err := f.pagesDocument(ctx)
	if err != nil {
		return nil, err
	}
	defer f.release(document)
	found, err := devtools.Call(ctx, f.session, domdebugger.GetEventListeners, domdebugger.GetEventListenersParams{
		ObjectID: document, Depth: new(int64(-1)), Pierce: new(true),
	})
	if err != nil {
		return nil, err
	}
	kinds := map[cdp.BackendNodeID]int{}
	counts := map[cdp.BackendNodeID]int{}
	followsPresses := map[cdp.BackendNodeID]bool{}
	var ids []cdp.BackendNodeID
	for _, listener := range found.Listeners {
		id := listener.BackendNodeID
		counts[id]++
		if listener.Type == "pointercancel" || listener.Type == "touchcancel" {
			followsPresses[id] = true
		}
		if gesture := gestureOf(listener.Type); gesture != 0 {
			if kinds[id] == 0 {
				ids = append(ids, id)
			}
			kinds[id] |= gesture
		}
	}
	// A ripple or a long press listens for the context menu only to suppress it.
	for id := range followsPresses {
		if kinds[id]&gestureOf("click") != 0 {
			kinds[id] &^= gestureOf("contextmenu")
		}
	}
	for id, count := range counts {
		if count > maxEventTypes {
			delete(kinds, id)
		}
	}
	if len(ids) == 0 {
		return kinds, nil
	}
	return kinds, f.introduce(ctx, ids)
}

// pagesDocument returns the document as the page's own scripts have it. Asked for listeners from the world of our scripts,
// Chromium puts objects of the page's world into that one, after which elements go missing and the tab may crash.
func (f *frame) pagesDocument(ctx context.Context) (runtime.RemoteObjectID, error) {
	if f.document == 0 {
		evaluated, err := devtools.Call(ctx, f.session, runtime.Evaluate, runtime.EvaluateParams{Expression: "document"})
		if err != nil {
			return "", err
		}
		return evaluated.Result.ObjectID, nil
	}
	resolved, err := devtools.Call(ctx, f.session, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: f.document})
	if err != nil {
		return "", err
	}
	return resolved.Object.ObjectID, nil
}

// introduce tells the scripts which elements the debugger's numbers stand for, where they do not know yet.
func (f *frame) introduce(ctx context.Context, ids []cdp.BackendNodeID) error {
	ids, err := run[[]cdp.BackendNodeID](ctx, f, "strangers", ids)
	if err != nil || len(ids) == 0 {
		return err
	}
	ids = ids[:min(len(ids), maxNewListeners)]
	const group = "listeners"
	defer devtools.Send(f.session, runtime.ReleaseObjectGroup, runtime.ReleaseObjectGroupParams{ObjectGroup: group})
	objects := make([]runtime.RemoteObjectID, len(ids))
	var calls background.Workers
	for i, id := range ids {
		calls.Go(func() {
			node, err := devtools.Call(ctx, f.session, dom.ResolveNode, dom.ResolveNodeParams{
				BackendNodeID: id, ExecutionContextID: f.world, ObjectGroup: group,
			})
			if err == nil { // or it has gone since
				objects[i] = node.Object.ObjectID
			}
		})
	}
	calls.Wait()
	resolved := []cdp.BackendNodeID{}
	var nodes []any
	for i, object := range objects {
		if object != "" {
			resolved = append(resolved, ids[i])
			nodes = append(nodes, object)
		}
	}
	_, err = run[any](ctx, f, "introduce", append([]any{resolved}, nodes...)...)
	return err
}
