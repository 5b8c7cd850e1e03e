package desktop

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcps/mcps/cua/internal/x11"
	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/system/proc"
	"github.com/mcps/mcps/internal/text/near"
)

// An Entry is an app in the desktop's menu.
type Entry struct {
	Name, Kind string // such as "Mousepad" and "Text Editor"
	Args       []string
	id, class  string
}

// Installed lists the apps in the menu.
func Installed(env settings.Environ) []Entry {
	folders := cmp.Or(env.Get("XDG_DATA_HOME"), env.Home()+"/.local/share") +
		":" + cmp.Or(env.Get("XDG_DATA_DIRS"), "/usr/local/share:/usr/share")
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

// lookUp returns the apps of that name, or else those that it describes.
func lookUp(entries []Entry, app string) []Entry {
	found := slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return !e.isCalled(app) })
	if len(found) == 0 {
		found = slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return !contains(e.Name+" "+e.Kind, app) })
	}
	// Fewest arguments first: "mousepad" is not "mousepad --preferences".
	slices.SortStableFunc(found, func(a, b Entry) int { return len(a.Args) - len(b.Args) })
	return found
}

// windowOf returns the top window of any of the apps.
func windowOf(entries []Entry, windows []x11.Window) (x11.Window, bool) {
	return first(windows, func(w x11.Window) bool {
		return slices.ContainsFunc(entries, func(e Entry) bool { return e.isCalled(w.App) || e.isCalled(w.Command) })
	})
}

// resolve finds apps in the menu, the likeliest first, or a program of exactly that name on PATH.
func (s *Session) resolve(app string) ([]Entry, error) {
	entries := Installed(s.Environ)
	found := lookUp(entries, app)
	if _, err := proc.LookPath(app, "", s.Environ); err == nil && (len(found) == 0 || !found[0].isCalled(app)) {
		return []Entry{{Args: []string{app}}}, nil
	}
	if len(found) > 0 {
		return found, nil
	}
	var names []string
	for _, e := range entries {
		names = append(names, e.Name)
	}
	if meant := near.Names(app, names, 1); len(meant) > 0 {
		return nil, fmt.Errorf("no app is called %.80q; did you mean %q?", app, meant[0])
	}
	return nil, fmt.Errorf("no app is called %.80q; give a name from list_apps, without arguments", app)
}
