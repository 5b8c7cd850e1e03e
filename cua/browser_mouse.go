package main

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mcps/mcps/cua/internal/browser"
	"github.com/mcps/mcps/cua/internal/keys"
	"github.com/mcps/mcps/internal/mcp/tool"
)

// maxStops is how many points a drag may pass through.
const maxStops = 50

type clickArgs struct {
	Ref        string    `json:"ref,omitempty"        help:"Such as @e5"`
	Text       string    `json:"text,omitempty"       help:"Visible text"`
	Coordinate []float64 `json:"coordinate,omitempty" help:"[x, y] in the screenshot"`
	Action     string    `json:"action,omitempty"     help:"select highlights text"                             alias:"button" enum:"click,double,right,hover,drag,select" default:"click"`
	To         string    `json:"to,omitempty"         help:"Drag to this ref, text or x,y (several for a path)"                                                                            is:"commas"`
	Modifiers  []string  `json:"modifiers,omitempty"  help:"Keys to hold"`
}

func (c *cua) click(ctx context.Context, args clickArgs) (tool.Content, error) {
	place, ignored, err := args.place()
	if err != nil {
		return tool.Content{}, err
	}
	held, err := keys.ParseModifiers(args.Modifiers)
	if err != nil {
		return tool.Content{}, err
	}
	if args.To != "" && args.Action != "drag" {
		return tool.Content{}, errors.New(`"to" is only for the action "drag"`)
	}
	if held != 0 && (args.Action == "hover" || args.Action == "select") {
		ignored = append(ignored, "modifiers")
	}
	var page browser.Page
	var outcome string
	switch args.Action {
	case "hover":
		outcome = "hovered over " + place.String()
		page, err = c.browser.Hover(ctx, place)
	case "select":
		outcome = "selected text"
		page, err = c.browser.SelectText(ctx, place)
	case "drag":
		var stops []browser.Place
		stops, err = parseStops(args.To)
		if err != nil {
			return tool.Content{}, err
		}
		outcome = fmt.Sprintf("dragged %s to %s", place, stops[len(stops)-1])
		page, err = c.browser.Drag(ctx, place, stops, held)
	default:
		outcome = map[string]string{"double": "double-", "right": "right-"}[args.Action] + "clicked " + place.String()
		page, err = c.browser.Click(ctx, place, browser.Click{Right: args.Action == "right", Double: args.Action == "double", Held: held})
	}
	for _, name := range ignored {
		page.Notes = append(page.Notes, fmt.Sprintf("%q was ignored.", name))
	}
	return c.after(outcome)(page, err)
}

// place returns where to act, and the arguments that gave way to a more exact one.
func (a clickArgs) place() (place browser.Place, ignored []string, err error) {
	place.Ref, err = optionalRef(a.Ref)
	place.Text = strings.TrimSpace(a.Text)
	if place.Ref != 0 && place.Text != "" && a.Action != "select" {
		place.Text = ""
		ignored = append(ignored, "text")
	}
	switch {
	case err != nil:
	case place.Ref != 0 || place.Text != "":
		if slices.ContainsFunc(a.Coordinate, func(n float64) bool { return n != 0 }) { // zeros are filler
			ignored = append(ignored, "coordinate")
		}
	case len(a.Coordinate) == 2:
		place.X, place.Y = a.Coordinate[0], a.Coordinate[1]
	default:
		err = errors.New(`give a "ref" from the latest snapshot, a visible "text", or a "coordinate" as [x, y]`)
	}
	return place, ignored, err
}

// parseStops reads where a drag goes: a ref, one or more points, or else a text. A bare number is a text, as on a card or a calendar.
func parseStops(to string) ([]browser.Place, error) {
	to = strings.TrimSpace(to)
	if to == "" {
		return nil, errors.New(`drag needs "to": a ref, a visible text or x,y`)
	}
	if regexp.MustCompile(`^@?e\d+$`).MatchString(to) {
		ref, err := browser.ParseRef(to)
		return []browser.Place{{Ref: ref}}, err
	}
	numbers := regexp.MustCompile(`-?\d+(\.\d+)?`).FindAllString(to, -1)
	if !strings.Contains(to, ",") || strings.Trim(to, "0123456789.-,;[]() \n") != "" || len(numbers) < 2 {
		return []browser.Place{{Text: to}}, nil
	}
	if len(numbers)%2 != 0 || len(numbers) > 2*maxStops {
		return nil, fmt.Errorf(`"to" takes up to %d points, each as x,y`, maxStops)
	}
	var stops []browser.Place
	for pair := range slices.Chunk(numbers, 2) {
		x, errX := strconv.ParseFloat(pair[0], 64)
		y, errY := strconv.ParseFloat(pair[1], 64)
		if errX != nil || errY != nil {
			return nil, errors.New(`"to" has a number that is too large`)
		}
		stops = append(stops, browser.Place{X: x, Y: y})
	}
	return stops, nil
}
