package settings

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// Environ is an environment in the form of os.Environ. A later entry wins.
type Environ []string

// Get returns the value of a variable, or "".
func (e Environ) Get(name string) string {
	value, _ := e.lookUp(name)
	return value
}

// Has reports whether a variable is set, if only to nothing.
func (e Environ) Has(name string) bool {
	_, ok := e.lookUp(name)
	return ok
}

func (e Environ) lookUp(name string) (value string, ok bool) {
	for _, entry := range slices.Backward(e) {
		key, value, _ := strings.Cut(entry, "=")
		if key == name || runtime.GOOS == "windows" && strings.EqualFold(key, name) {
			return value, true
		}
	}
	return "", false
}

// Home returns the user's home folder, or "" if there is none.
func (e Environ) Home() string {
	if runtime.GOOS == "windows" {
		return e.Get("USERPROFILE")
	}
	return e.Get("HOME")
}

// ExpandHome replaces a leading "~/" with the user's home folder.
func (e Environ) ExpandHome(path string) string {
	rest, found := strings.CutPrefix(path, "~")
	if home := e.Home(); found && home != "" && (rest == "" || os.IsPathSeparator(rest[0])) {
		return filepath.Clean(home) + rest
	}
	return path
}

// ForChild returns the environment that a child process inherits: all but
// MCP_* and the named variables.
func (e Environ) ForChild(without ...string) Environ {
	// Never nil, which os/exec would take for "inherit everything".
	return slices.DeleteFunc(append(Environ{}, e...), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return strings.HasPrefix(name, "MCP_") || slices.Contains(without, name)
	})
}
