package walk

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/system/roots"
)

// A repository is read from its files, since git may not be installed. Those can
// lie outside the roots, and serve only to decide what is shown inside them.
type repository struct {
	position
	top string
	// shared is git's folder, or for a linked work tree that of the main one.
	shared  string
	tracked func() []string // sorted; read when the first entry is ignored
}

func openRepository(top string, at position) *repository {
	own := filepath.Join(top, ".git")
	if target, linked := strings.CutPrefix(textAt(own), "gitdir:"); linked {
		own = under(top, strings.TrimSpace(target))
	}
	shared := under(own, strings.TrimSpace(textAt(filepath.Join(own, "commondir"))))
	tracked := sync.OnceValue(func() []string {
		hashSize := 20
		if configValue(filepath.Join(shared, "config"), "extensions", "objectformat", nil, 0) == "sha256" {
			hashSize = 32
		}
		return trackedPaths(own, hashSize)
	})
	return &repository{position: at, top: top, shared: shared, tracked: tracked}
}

// tracks reports whether a path of the walk is a tracked file, or a folder that holds one. r may be nil.
func (r *repository) tracks(entry string) bool {
	if r == nil {
		return false
	}
	path := r.relative(entry)
	tracked := r.tracked()
	if _, isFile := slices.BinarySearch(tracked, path); isFile {
		return true
	}
	next, _ := slices.BinarySearch(tracked, path+"/")
	return next < len(tracked) && strings.HasPrefix(tracked[next], path+"/")
}

// rules returns those of the user's global ignore file and then the repository's own, which therefore win.
func (r *repository) rules(environ settings.Environ) []rule {
	userFolder := filepath.Join(cmp.Or(environ.Get("XDG_CONFIG_HOME"), environ.ExpandHome("~/.config")), "git")
	configs := []string{filepath.Join(userFolder, "config"), environ.ExpandHome("~/.gitconfig")}
	if only := environ.Get("GIT_CONFIG_GLOBAL"); only != "" {
		configs = []string{only}
	}
	global := filepath.Join(userFolder, "ignore")
	for _, config := range append(configs, filepath.Join(r.shared, "config")) {
		global = cmp.Or(configValue(config, "core", "excludesfile", environ, 0), global)
	}
	global = under(r.top, environ.ExpandHome(global))
	return parseRules(textAt(global) + "\n" + textAt(filepath.Join(r.shared, "info", "exclude")))
}

// configValue returns the last value that a file of git's settings, with those that it includes, gives a key.
func configValue(path, section, key string, environ settings.Environ, depth int) (found string) {
	const maxIncludeDepth = 3
	current := ""
	for line := range strings.Lines(textAt(path)) {
		line = strings.TrimSpace(line)
		if header, opens := strings.CutPrefix(line, "["); opens {
			current, line, _ = strings.Cut(header, "]")
		}
		name, value, _ := strings.Cut(line, "=")
		is := func(section, key string) bool {
			return strings.EqualFold(current, section) && strings.EqualFold(strings.TrimSpace(name), key)
		}
		switch {
		case is(section, key):
			found = unquote(value)
		case is("include", "path") && depth < maxIncludeDepth:
			included := under(filepath.Dir(path), environ.ExpandHome(unquote(value)))
			if included != path {
				found = cmp.Or(configValue(included, section, key, environ, depth+1), found)
			}
		}
	}
	return found
}

// unquote takes a setting's value without its quotes, or without the comment after it.
func unquote(value string) string {
	value = strings.ReplaceAll(strings.TrimSpace(value), `\\`, `\`)
	if inside, quoted := strings.CutPrefix(value, `"`); quoted {
		inside, _, _ = strings.Cut(inside, `"`)
		return inside
	}
	if comment := strings.IndexAny(value, "#;"); comment >= 0 {
		return strings.TrimSpace(value[:comment])
	}
	return value
}

func textAt(path string) string {
	place, err := roots.Anywhere(path)
	if err != nil {
		return ""
	}
	return readText(place)
}

func under(folder, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(folder, path)
}
