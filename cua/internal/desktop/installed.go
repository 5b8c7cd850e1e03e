package desktop

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcps/mcps/cua/internal/x11"
	"github.com/mcps/mcps/internal/near"
	"github.com/mcps/mcps/internal/proc"
	"github.com/mcps/mcps/internal/settings"
)

// An Entry is an app in the desktop's menu.
type Entry struct {
	Name, Kind string // such as "Mousepad" and "Text Editor"
	Args       []string
	id, class  string
}

// Installed lists the apps in the menu.
func Installed(env settings.Environ) []Entry {
	folders := cmp.Or(env.Get("XDG_DATA_HOME"), env.Home()+"/.local/share") + ":" + cmp.Or(env.Get("XDG_DATA_DIRS"), "/usr/local/share:/usr/share")
	var entries []Entry
	seen := map[string]bool{}
	for _, folder := range filepath.SplitList(folders) {
		files, _ := filepath.Glob(filepath.Join(folder, "applications", "*.desktop"))
		for _, file := range files {
			id := strings.TrimSuffix(filepath.Base(file), ".desktop")
			data, _ := os.ReadFile(file) // an unreadable entry is no entry
			if entry, ok := parseEntry(string(data)); ok && !seen[id] {
				entry.id = id
				entries = append(entries, entry)
			}
			seen[id] = true
		}
	}
	return entries
}

func parseEntry(text string) (Entry, bool) {
	_, text, _ = strings.Cut(text, "[Desktop Entry]")
	text, _, _ = strings.Cut(text, "\n[")
	fields := map[string]string{}
	for line := range strings.Lines(text) {
		key, value, _ := strings.Cut(line, "=")
		fields[strings.TrimSpace(key)] = strings.TrimSpace(value)
	}
	args, err := proc.Split(fields["Exec"])
	args = slices.DeleteFunc(args, func(arg string) bool { return len(arg) == 2 && arg[0] == '%' }) // where files would go
	unlisted := slices.Contains([]string{fields["NoDisplay"], fields["Hidden"], fields["Terminal"]}, "true")
	entry := Entry{Name: fields["Name"], Kind: fields["GenericName"], Args: args, class: fields["StartupWMClass"]}
	return entry, err == nil && len(args) > 0 && entry.Name != "" && !unlisted
}

func (e Entry) names() []string {
	return slices.DeleteFunc([]string{e.id, e.class, filepath.Base(e.Args[0]), e.Name}, func(name string) bool { return name == "" })
}

func (e Entry) isCalled(name string) bool {
	return slices.ContainsFunc(e.names(), func(own string) bool { return strings.EqualFold(own, name) })
}

func (e Entry) owns(w x11.Window) bool { return e.isCalled(w.App) || e.isCalled(w.Command) }

// lookUp takes the app of that name, or else the one that is best described by it.
func lookUp(entries []Entry, app string) (Entry, bool) {
	// Fewest arguments first: "mousepad" is not "mousepad --preferences".
	slices.SortStableFunc(entries, func(a, b Entry) int { return len(a.Args) - len(b.Args) })
	if entry, ok := first(entries, func(e Entry) bool { return e.isCalled(app) }); ok {
		return entry, true
	}
	return first(entries, func(e Entry) bool { return contains(e.Name+" "+e.Kind, app) })
}

// resolve finds an app in the menu, or a program of exactly that name on PATH.
func (s *Session) resolve(app string) (Entry, error) {
	entries := Installed(s.Environ)
	entry, listed := lookUp(entries, app)
	if _, err := proc.LookPath(app, "", s.Environ); err == nil && (!listed || !entry.isCalled(app)) {
		return Entry{Args: []string{app}}, nil
	}
	if listed {
		return entry, nil
	}
	var names []string
	for _, e := range entries {
		names = append(names, e.Name)
	}
	if meant := near.Names(app, names, 1); len(meant) > 0 {
		return Entry{}, fmt.Errorf("no app is called %.80q; did you mean %q?", app, meant[0])
	}
	return Entry{}, fmt.Errorf("no app is called %.80q; give a name from list_apps, without arguments", app)
}
