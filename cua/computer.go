package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/mcps/mcps/cua/internal/desktop"
	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/store/await"
)

// Larger values are lowered to these, not refused.
const (
	maxElements = 1000
	maxTicks    = 50
	maxSeconds  = 30
)

type computerArgs struct {
	Action         string   `json:"action"                    enum:"capture,click,double_click,right_click,middle_click,hover,drag,scroll,type,key,set_value,wait,list_apps,open_app,close_app,focus_app" help:"What to do"`
	Mode           string   `json:"mode,omitempty"            enum:"som,vision,ax"                                                                                                                        help:"som: picture and elements; vision: picture; ax: elements"                default:"som"`
	App            string   `json:"app,omitempty"                                                                                                                                                         help:"Part of an app's name or window title; \"screen\" for the whole display"`
	MaxElements    int      `json:"max_elements,omitempty"                                                                                                                                                help:"Most to list, up to 1000"                                                default:"100"`
	Element        int      `json:"element,omitempty"                                                                                                                                                     help:"Index from the latest capture"`
	Coordinate     []int    `json:"coordinate,omitempty"                                                                                                                                                  help:"[x, y] in the latest capture"`
	FromElement    int      `json:"from_element,omitempty"                                                                                                                                                help:"Where a drag starts"`
	ToElement      int      `json:"to_element,omitempty"                                                                                                                                                  help:"Where a drag ends"`
	FromCoordinate []int    `json:"from_coordinate,omitempty"                                                                                                                                             help:"[x, y] where a drag starts"`
	ToCoordinate   []int    `json:"to_coordinate,omitempty"                                                                                                                                               help:"[x, y] where a drag ends"`
	Button         string   `json:"button,omitempty"          enum:"left,right,middle"                                                                                                                    help:"In place of the action's own"`
	Modifiers      []string `json:"modifiers,omitempty"                                                                                                                                                   help:"Keys to hold: ctrl, shift, alt, super"`
	Direction      string   `json:"direction,omitempty"       enum:"up,down,left,right"                                                                                                                   help:"For scroll"                                                              default:"down"`
	Amount         int      `json:"amount,omitempty"                                                                                                                                                      help:"Wheel ticks, up to 50"                                                   default:"3"`
	Text           string   `json:"text,omitempty"                                                                                                                                                        help:"For type"                                                                               is:"secret"`
	Value          *string  `json:"value,omitempty"                                                                                                                                                       help:"For set_value: text, number, item, or true or false"                                    is:"secret"`
	Keys           string   `json:"keys,omitempty"                                                                                                                                                        help:"For key, such as enter or ctrl+s"                                                                   alias:"key"`
	Seconds        float64  `json:"seconds,omitempty"                                                                                                                                                     help:"For wait, up to 30"                                                      default:"1"`
	RaiseWindow    bool     `json:"raise_window,omitempty"                                                                                                                                                help:"Focus the window on capture"`
	CaptureAfter   bool     `json:"capture_after,omitempty"                                                                                                                                               help:"Answer with a new capture"`
}

type computerResult struct {
	Summary  string    `json:"summary"`
	Elements []element `json:"elements,omitempty"`
}

func summaryContent(summary string) tool.Content {
	return tool.Content{Text: summary, Fields: computerResult{Summary: summary}}
}

func (c *cua) computerTool() tool.Tool {
	t := tool.New(tool.Spec{
		Name: "computer_use", OpenWorld: true,
		Description: "See and control the desktop. Capture first, then act on an element, or else a coordinate.",
	}, c.computerUse)
	t.Input.Property("action").Synonyms = map[string]string{
		"screenshot": "capture", "left_click": "click", "type_text": "type", "press_key": "key",
		"move": "hover", "mouse_move": "hover",
		"launch_app": "open_app", "launch": "open_app", "open": "open_app", "kill_app": "close_app",
	}
	return t
}

func (c *cua) computerUse(ctx context.Context, args computerArgs) (tool.Content, error) {
	args.App = strings.TrimSpace(args.App)
	var act action
	switch args.Action {
	case "capture":
		return desktop.Use(ctx, c.desktop, func(ctx context.Context, s *desktop.Session) (tool.Content, error) {
			return c.capture(ctx, s, args, "")
		})
	case "wait":
		summary, err := pause(ctx, args.Seconds)
		if err != nil || !args.CaptureAfter {
			return summaryContent(summary), err
		}
		act = func(context.Context, *desktop.Session) (string, error) { return summary, nil }
	case "list_apps":
		act = c.listApps
	case "open_app", "focus_app", "close_app":
		act = args.manageApp
	default:
		var err error
		act, err = c.input(args)
		if err != nil {
			return tool.Content{}, err
		}
	}
	return desktop.Use(ctx, c.desktop, func(ctx context.Context, s *desktop.Session) (tool.Content, error) {
		summary, err := act(ctx, s)
		if errors.Is(err, errCaptureFirst) {
			return c.capture(ctx, s, args, err.Error())
		}
		if err != nil || !args.CaptureAfter {
			return summaryContent(summary), err
		}
		args.App = s.Subject() // the action may have closed the app that was named, or changed its title
		after, err := c.capture(ctx, s, args, summary)
		if err != nil {
			//nolint:nilerr // the action must not be repeated
			return summaryContent(summary + ", but the capture after it failed: " + err.Error()), nil
		}
		return after, nil
	})
}

// An action does something on the desktop and sums it up.
type action func(context.Context, *desktop.Session) (string, error)

func pause(ctx context.Context, seconds float64) (string, error) {
	asked := seconds
	seconds = min(max(seconds, 0), maxSeconds)
	defer tool.Heartbeat(ctx, await.Seconds(seconds), "waiting")()
	if err := httpclient.Sleep(ctx, await.Seconds(seconds)); err != nil {
		return "", err
	}
	if asked > seconds {
		return fmt.Sprintf("waited %g s, the most in one call; call again to wait longer", seconds), nil
	}
	return fmt.Sprintf("waited %g s", seconds), nil
}
