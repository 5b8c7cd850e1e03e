package ha

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"
)

// The kinds of Target, by the keys under which a service takes them.
const (
	AreaKey   = "area_id"
	FloorKey  = "floor_id"
	LabelKey  = "label_id"
	DeviceKey = "device_id"
)

// A Target stands for several entities. It is an area, a floor, a label or a device.
type Target struct {
	Key, ID, Name string
	Aliases       []string
	Floor         *Target   // of an area, if it has one
	Labels        []*Target // of an area
}

// Names returns the name and the aliases.
func (t *Target) Names() []string { return append([]string{t.Name}, t.Aliases...) }

// An Entry is what the registry knows of an entity beyond its state.
type Entry struct {
	RegistryID string // by which device automations name the entity
	UniqueID   string
	Device     string
	Aliases    []string
	Area       *Target   // its own, or else its device's; nil for none
	Labels     []*Target // its own
	Inherited  []*Target // the labels of its device and its area
	Hidden     bool
	Secondary  bool // it is for configuration or diagnosis
	Exposed    bool // to Assist
}

// Targets returns the area, floor and labels that the entity belongs to, each once.
func (e Entry) Targets() (targets []*Target) {
	if e.Area != nil {
		targets = append(targets, e.Area)
		if e.Area.Floor != nil {
			targets = append(targets, e.Area.Floor)
		}
	}
	for _, label := range slices.Concat(e.Labels, e.Inherited) {
		if !slices.Contains(targets, label) {
			targets = append(targets, label)
		}
	}
	return targets
}

// A Registry is how the owner has arranged the home. It is shared, so it must not be changed.
type Registry struct {
	Areas, Floors, Labels []*Target        // by name
	Entries               map[string]Entry // by entity; some entities have none
	Read                  time.Time        // which tells one copy from another
}

// A record is a row of any of the registries.
type record struct {
	ID       string   `json:"id"`
	Name     string   `json:"name"`
	Unique   any      `json:"unique_id"` // some integrations give a number
	Aliases  []string `json:"aliases"`   // null stands for the entity's own name
	Labels   []string `json:"labels"`
	Area     string   `json:"area_id"`
	Floor    string   `json:"floor_id"`
	Label    string   `json:"label_id"`
	Device   string   `json:"device_id"`
	Parent   string   `json:"parent_device_id"`
	HiddenBy string   `json:"hidden_by"`
	Category string   `json:"entity_category"`
	Options  struct {
		Conversation struct {
			Exposed bool `json:"should_expose"`
		} `json:"conversation"`
	} `json:"options"`
}

type records struct {
	areas, floors, labels, devices []record
	entities                       map[string]record
}

// Registry returns a recent copy, unless fresh is set. Any user's token may read it.
func (c *Client) Registry(ctx context.Context, fresh bool) (Registry, error) {
	if registry, ok := c.registry.Get(""); ok && !fresh {
		return registry, nil
	}
	var all records
	if err := c.withSocket(ctx, func(s *socket) error { return all.read(ctx, s) }); err != nil {
		return Registry{}, err
	}
	registry := all.join()
	c.registry.Put("", registry)
	return registry, nil
}

func (r *records) read(ctx context.Context, s *socket) error {
	for kind, into := range map[string]*[]record{"area": &r.areas, "floor": &r.floors, "label": &r.labels, "device": &r.devices} {
		err := s.ask(ctx, "config/"+kind+"_registry/list", nil, into)
		optional := kind == "floor" || kind == "label" // they came with 2024.4
		if err != nil && (!optional || !HasCode(err, UnknownCommand)) {
			return err
		}
	}
	// No list has the aliases, so the shortest one supplies the ids by which to ask for whole entries.
	var display struct {
		Entities []struct {
			ID string `json:"ei"`
		}
	}
	if err := s.ask(ctx, "config/entity_registry/list_for_display", nil, &display); err != nil {
		return err
	}
	ids := make([]string, len(display.Entities))
	for i, e := range display.Entities {
		ids[i] = e.ID
	}
	return s.ask(ctx, "config/entity_registry/get_entries", fields{"entity_ids": ids}, &r.entities)
}

func (r *records) join() Registry {
	floors := map[string]*Target{}
	for _, f := range r.floors {
		floors[f.Floor] = &Target{Key: FloorKey, ID: f.Floor, Name: f.Name, Aliases: f.Aliases}
	}
	labels := map[string]*Target{}
	for _, l := range r.labels {
		labels[l.Label] = &Target{Key: LabelKey, ID: l.Label, Name: l.Name}
	}
	areas := map[string]*Target{}
	for _, a := range r.areas {
		areas[a.Area] = &Target{
			Key:     AreaKey,
			ID:      a.Area,
			Name:    a.Name,
			Aliases: a.Aliases,
			Floor:   floors[a.Floor],
			Labels:  pick(labels, a.Labels),
		}
	}
	devices := map[string]record{}
	for _, d := range r.devices {
		devices[d.ID] = d
	}
	entries := make(map[string]Entry, len(r.entities))
	for id, e := range r.entities {
		device := devices[e.Device]
		parent := devices[device.Parent]
		entry := Entry{
			RegistryID: e.ID,
			UniqueID:   strings.Join(Strings(e.Unique), ""),
			Device:     e.Device,
			Aliases:    slices.DeleteFunc(e.Aliases, func(alias string) bool { return alias == "" }),
			Area:       areas[cmp.Or(e.Area, device.Area, parent.Area)],
			Labels:     pick(labels, e.Labels),
			Inherited:  pick(labels, slices.Concat(device.Labels, parent.Labels)),
			Hidden:     e.HiddenBy != "",
			Secondary:  e.Category != "",
			Exposed:    e.Options.Conversation.Exposed,
		}
		if entry.Area != nil {
			entry.Inherited = append(entry.Inherited, entry.Area.Labels...)
		}
		entries[id] = entry
	}
	return Registry{byName(areas), byName(floors), byName(labels), entries, time.Now()}
}

func pick(all map[string]*Target, ids []string) (picked []*Target) {
	for _, id := range ids {
		if t := all[id]; t != nil {
			picked = append(picked, t)
		}
	}
	return picked
}

func byName(all map[string]*Target) (sorted []*Target) {
	for _, t := range all {
		sorted = append(sorted, t)
	}
	slices.SortFunc(sorted, func(a, b *Target) int { return strings.Compare(a.Name, b.Name) })
	return sorted
}
