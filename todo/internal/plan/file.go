package plan

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/mcps/mcps/internal/store/jsonfile"
)

const listName = "items"

// InFile returns the plan in a JSON file.
func InFile(path string) *Plan { return &Plan{fileStore{jsonfile.New[Item](path, listName)}} }

type fileStore struct{ *jsonfile.File[Item] }

func (s fileStore) Close() error { return nil }

func (s fileStore) watch(ctx context.Context, changed func()) { s.Watch(ctx, changed) }

func (s fileStore) transact(ctx context.Context, a access, work func(context.Context, tx) error) error {
	open := s.Update
	if a == reading {
		open = s.View
	}
	return open(ctx, func(list *jsonfile.List[Item]) error {
		t := fileTx{list, make(map[string]int, list.Len())}
		for i, item := range list.All() {
			if _, twice := t.places[item.ID]; twice {
				return fmt.Errorf("%s is damaged and was left as it is: two items have the id %q; rename one", s.Path(), item.ID)
			}
			t.places[item.ID] = i
		}
		return work(ctx, t)
	})
}

type fileTx struct {
	list   *jsonfile.List[Item]
	places map[string]int
}

func (fileTx) now() time.Time { return time.Now() }

func (t fileTx) groupOf(item *Item) group {
	return group{Assignee: item.Assignee, Status: item.Status, Blocked: slices.ContainsFunc(item.DependsOn, func(id string) bool {
		i, ok := t.places[id]
		return !ok || t.list.At(i).Status != Done
	})}
}

func (t fileTx) get(_ context.Context, ids ...string) (map[string]Item, error) {
	found := map[string]Item{}
	for _, id := range ids {
		if i, ok := t.places[id]; ok {
			found[id] = *t.list.At(i)
		}
	}
	return found, nil
}

func (t fileTx) find(_ context.Context, q Query) (page []Item, _ error) {
	var found []*Item
	for _, item := range t.list.All() {
		if q.matches(t.groupOf(item)) {
			found = append(found, item)
		}
	}
	if q.Status == Ready {
		slices.SortStableFunc(found, func(a, b *Item) int { return cmp.Compare(b.Priority, a.Priority) })
	}
	found = found[min(q.Offset, len(found)):]
	for _, item := range found[:min(q.Limit, len(found))] {
		page = append(page, *item)
	}
	return page, nil
}

func (t fileTx) tally(context.Context) (groups []group, _ error) {
	counts := map[group]int{}
	for _, item := range t.list.All() {
		counts[t.groupOf(item)]++
	}
	for g, count := range counts {
		g.Count = count
		groups = append(groups, g)
	}
	return groups, nil
}

func (t fileTx) dependents(_ context.Context, id string, limit int) (ids []string, _ error) {
	for _, item := range t.list.All() {
		if len(ids) < limit && item.ID != id && slices.Contains(item.DependsOn, id) {
			ids = append(ids, item.ID)
		}
	}
	return ids, nil
}

func (t fileTx) next(_ context.Context, agent string, givenUp bool) (best *Item, _ error) {
	now := t.now()
	for _, item := range t.list.All() {
		if slices.Contains(item.GivenUpBy, agent) != givenUp {
			continue
		}
		open := item.Status == Pending && (item.Assignee == "" || item.Assignee == agent)
		lapsed := item.Status == InProgress && item.LeaseEnds != nil && !item.LeaseEnds.After(now)
		if (open || lapsed) && (best == nil || item.Priority > best.Priority) && !t.groupOf(item).Blocked {
			best = new(*item)
		}
	}
	return best, nil
}

func (t fileTx) add(_ context.Context, items []Item) error {
	for _, item := range items {
		t.places[item.ID] = t.list.Len()
		t.list.Append(item)
	}
	return nil
}

func (t fileTx) put(_ context.Context, item Item) error {
	t.list.Set(t.places[item.ID], item)
	return nil
}

// remove leaves places out of date, so it ends a transaction.
func (t fileTx) remove(_ context.Context, id string) error {
	t.list.Delete(t.places[id])
	return nil
}
