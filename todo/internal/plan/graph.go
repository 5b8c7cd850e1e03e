package plan

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

func byID(items []Item) map[string]Item {
	index := make(map[string]Item, len(items))
	for _, item := range items {
		index[item.ID] = item
	}
	return index
}

func idsOf(items []Item) []string {
	ids := make([]string, len(items))
	for i, item := range items {
		ids[i] = item.ID
	}
	return ids
}

func dependenciesOf(items []Item) (ids []string) {
	for _, item := range items {
		ids = append(ids, item.DependsOn...)
	}
	return ids
}

func one(ctx context.Context, t tx, id string) (Item, error) {
	found, err := t.get(ctx, id)
	item, ok := found[id]
	if err == nil && !ok {
		err = fmt.Errorf("%w %.200q; list_todos shows the ids", ErrUnknown, id)
	}
	return item, err
}

// ErrUnknown is wrapped by the error for an id that no item has.
var ErrUnknown = errors.New("no item has the id")

func refs(ids []string, known map[string]Item) []Ref {
	all := make([]Ref, len(ids))
	for i, id := range ids {
		all[i] = Ref{ID: id, Status: Missing}
		if item, ok := known[id]; ok {
			all[i] = item.ref()
		}
	}
	return all
}

func blockers(item Item, known map[string]Item) []Ref {
	return slices.DeleteFunc(refs(item.DependsOn, known), func(r Ref) bool { return r.Status == Done })
}

// reach returns the given ids and all that they depend on, nearest first, and those items.
func reach(ctx context.Context, t tx, start []string) (ids []string, known map[string]Item, _ error) {
	return reachThrough(ctx, t, start, func(Item) bool { return true })
}

// reachThrough is reach, following the dependencies of only those items that pass.
func reachThrough(ctx context.Context, t tx, start []string, pass func(Item) bool) (ids []string, known map[string]Item, _ error) {
	seen := map[string]bool{}
	known = map[string]Item{}
	for level := start; len(level) > 0; {
		first := len(ids)
		for _, id := range level {
			if !seen[id] {
				seen[id] = true
				ids = append(ids, id)
			}
		}
		found, err := t.get(ctx, ids[first:]...)
		if err != nil {
			return nil, nil, err
		}
		level = nil
		for _, id := range ids[first:] {
			item, ok := found[id]
			if !ok {
				continue
			}
			known[id] = item
			if pass(item) {
				level = append(level, item.DependsOn...)
			}
		}
	}
	return ids, known, nil
}

// failuresBehind returns, for each of the items that waits for a failed one at any distance, the nearest such.
func failuresBehind(ctx context.Context, t tx, items []Item) (map[string]Ref, error) {
	isPending := func(item Item) bool { return item.Status == Pending }
	ids, known, err := reachThrough(ctx, t, dependenciesOf(items), isPending)
	if err != nil {
		return nil, err
	}
	waiting := slices.Clone(items)
	var queue []string
	for _, id := range ids {
		switch known[id].Status {
		case Pending:
			waiting = append(waiting, known[id])
		case Failed:
			queue = append(queue, id)
		}
	}
	dependents := map[string][]string{}
	for _, item := range waiting {
		for _, id := range item.DependsOn {
			dependents[id] = append(dependents[id], item.ID)
		}
	}
	// Each failure spreads, breadth first, to all that wait for it.
	failures := map[string]Ref{}
	for ; len(queue) > 0; queue = queue[1:] {
		cause, inherited := failures[queue[0]]
		if !inherited {
			cause = known[queue[0]].ref()
		}
		for _, id := range dependents[queue[0]] {
			if _, reached := failures[id]; !reached {
				failures[id] = cause
				queue = append(queue, id)
			}
		}
	}
	return failures, nil
}

// refuseCycle fails if following dependencies among the known items leads from one of starts back to it.
func refuseCycle(starts []string, known map[string]Item) error {
	var (
		path    []string // of a depth-first search; when that succeeds, the cycle
		seen    = map[string]bool{}
		onPath  = map[string]bool{}
		isStart = map[string]bool{}
		search  func(id string) bool
	)
	for _, id := range starts {
		isStart[id] = true
	}
	search = func(id string) bool {
		if onPath[id] && isStart[id] {
			path = append(path[slices.Index(path, id):], id)
			return true
		}
		if seen[id] {
			return false
		}
		seen[id] = true
		onPath[id] = true
		path = append(path, id)
		if slices.ContainsFunc(known[id].DependsOn, search) {
			return true
		}
		onPath[id] = false
		path = path[:len(path)-1]
		return false
	}
	if !slices.ContainsFunc(starts, search) {
		return nil
	}
	return fmt.Errorf("that would make a circular dependency, a cycle in which each item waits for the next: %s", strings.Join(path, " -> "))
}
