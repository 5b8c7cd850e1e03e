// Package datadir says where a store goes when no setting names a place.
package datadir

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/system/container"
)

// Path returns the absolute place of a store: the given one, or else name in
// /data if that holds it or is writable, or else name in the user's data folder.
func Path(given settings.Path, name string, environ settings.Environ) string {
	path := string(given)
	if path == "" && environ.Get(container.Marker) != "" {
		path = filepath.Join(container.Data, name) // any other place in an image ends with the container
	} else if path == "" {
		path = choose("/data", name, environ)
	}
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}

func choose(volume, name string, environ settings.Environ) string {
	onVolume := filepath.Join(volume, name)
	if _, err := os.Lstat(onVolume); err == nil || writable(volume) == nil {
		return onVolume
	}
	if folder := userFolder(environ, "XDG_DATA_HOME", ".local/share"); folder != "" {
		return filepath.Join(folder, name)
	}
	// An error that names /data is better than a store in whatever folder the client started in.
	return onVolume
}

// Cache returns the folder for what can be made again, or "" if the user has no home.
func Cache(environ settings.Environ) string { return userFolder(environ, "XDG_CACHE_HOME", ".cache") }

// State returns the folder for what is kept only for a while, or "" if the user has no home.
func State(environ settings.Environ) string {
	return userFolder(environ, "XDG_STATE_HOME", ".local/state")
}

func userFolder(environ settings.Environ, setting, inHome string) string {
	if folder := environ.Get(setting); filepath.IsAbs(folder) {
		return filepath.Join(folder, "mcps")
	}
	if home := environ.Home(); home != "" {
		return filepath.Join(home, inHome, "mcps")
	}
	return ""
}

// CheckWritable is for doctor: it reports whether files could be made in
// folder, which need not exist yet.
func CheckWritable(folder string) error {
	for {
		if _, err := os.Stat(folder); err == nil || folder == filepath.Dir(folder) {
			break
		}
		folder = filepath.Dir(folder)
	}
	if err := writable(folder); err != nil {
		return fmt.Errorf("nothing can be saved in %s: %w; give this user access, or choose another path", folder, err)
	}
	return nil
}

// writable tries it, because modes say nothing of access lists and read-only mounts.
func writable(folder string) error {
	probe, err := os.CreateTemp(folder, ".mcps-probe-")
	if err != nil {
		return err
	}
	probe.Close()
	return os.Remove(probe.Name())
}
