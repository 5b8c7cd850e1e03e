package mail

import (
	"context"
	"slices"

	"github.com/mcps/mcps/internal/store/jsonfile"
)

const listName = "messages"

// InFile returns an agent's mailbox in a JSON file.
func InFile(path, agent string) *Box {
	// Visits have a file of their own, because older writers drop what they do not know.
	return &Box{agent: agent, store: fileStore{jsonfile.New[Message](path, listName), jsonfile.New[visit](path+".agents", "agents")}}
}

type fileStore struct {
	*jsonfile.File[Message]
	agents *jsonfile.File[visit]
}

func (s fileStore) Close() error { return nil }

func (s fileStore) view(ctx context.Context, w work) error {
	return s.View(ctx, func(list *jsonfile.List[Message]) error { return w(ctx, fileTx{list}) })
}

func (s fileStore) update(ctx context.Context, _ string, w work) error {
	return s.Update(ctx, func(list *jsonfile.List[Message]) error { return w(ctx, fileTx{list}) })
}

func (s fileStore) watch(ctx context.Context, _ string, changed func()) { s.Watch(ctx, changed) }

func (s fileStore) checkIn(ctx context.Context, v visit) error {
	return s.agents.Update(ctx, func(list *jsonfile.List[visit]) error {
		for i, earlier := range list.All() {
			if earlier.Name == v.Name {
				list.Set(i, v)
				return nil
			}
		}
		list.Append(v)
		return nil
	})
}

func (s fileStore) visits(ctx context.Context) (all []visit, err error) {
	err = s.agents.View(ctx, func(list *jsonfile.List[visit]) error {
		for _, v := range list.All() {
			all = append(all, *v)
		}
		return nil
	})
	return all, err
}

type fileTx struct{ list *jsonfile.List[Message] }

// index returns the place of the first match, or -1.
func (t fileTx) index(match func(*Message) bool) int {
	for i, m := range t.list.All() {
		if match(m) {
			return i
		}
	}
	return -1
}

func (t fileTx) get(_ context.Context, ids ...string) (found []Message, _ error) {
	ids = slices.Sorted(slices.Values(ids))
	for _, m := range t.list.All() {
		if _, ok := slices.BinarySearch(ids, m.ID); ok {
			found = append(found, *m)
		}
	}
	return found, nil
}

func (t fileTx) find(_ context.Context, f Filter, offset, limit int, take func(Message) bool) error {
	n := 0
	for _, m := range t.list.All() {
		if !f.covers(m.Recipient, m.Sender) || f.UnreadOnly && m.Read {
			continue
		}
		n++
		if n <= offset {
			continue
		}
		if n-offset > limit || !take(*m) {
			break
		}
	}
	return nil
}

func (t fileTx) routes(_ context.Context, recipient string) (all []route, _ error) {
	places := map[[2]string]int{}
	for _, m := range t.list.All() {
		if recipient != "" && m.Recipient != recipient {
			continue
		}
		ends := [2]string{m.Recipient, m.Sender}
		i, ok := places[ends]
		if !ok {
			i = len(all)
			places[ends] = i
			all = append(all, route{Recipient: m.Recipient, Sender: m.Sender})
		}
		all[i].Total++
		if !m.Read {
			all[i].Unread++
		}
	}
	return all, nil
}

func (t fileTx) active(_ context.Context, name string) (bool, error) {
	return t.index(func(m *Message) bool { return m.Sender == name || m.Recipient == name && m.Read }) >= 0, nil
}

func (t fileTx) add(_ context.Context, m Message) (bool, error) {
	free := t.index(func(other *Message) bool { return other.ID == m.ID }) < 0
	if free {
		t.list.Append(m)
	}
	return free, nil
}

func (t fileTx) addAll(_ context.Context, all []Message) error {
	for _, m := range all {
		t.list.Append(m)
	}
	return nil
}

func (t fileTx) mark(_ context.Context, recipient string, read bool, ids ...string) error {
	for i, m := range t.list.All() {
		if m.Recipient == recipient && m.Read != read && slices.Contains(ids, m.ID) {
			marked := *m
			marked.Read = read
			t.list.Set(i, marked)
		}
	}
	return nil
}

func (t fileTx) remove(_ context.Context, recipient, id string) error {
	t.list.Delete(t.index(func(m *Message) bool { return m.ID == id && m.Recipient == recipient }))
	return nil
}
