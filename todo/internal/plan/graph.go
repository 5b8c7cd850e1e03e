package plan

import (
	"context"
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
		err = fmt.Errorf("no item has the id %.200q; list_todos shows the ids", id)
	}
	return item, err
}

func refs(ids []string, known map[string]Item) []Ref {
	all := make([]Ref, len(ids))
	for i, id := range ids {
		all[i] = Ref{ID: id, Status: Missing}
		if item, ok := known[id]; ok {
			all[i] = Ref{id, item.Title, item.Status, item.Result}
		}
	}
	return all
}

func blockers(item Item, known map[string]Item) []Ref {
	return slices.DeleteFunc(refs(item.DependsOn, known), func(r Ref) bool { return r.Status == Done })
}

// reach returns the given ids and all that they depend on, nearest first, and those items.
func reach(ctx context.Context, t tx, start []string) (ids []string, known map[string]Item, _ error) {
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
			if item, ok := found[id]; ok {
				known[id] = item
				level = append(level, item.DependsOn...)
			}
		}
	}
	return ids, known, nil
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
