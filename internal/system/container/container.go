// Package container is what a server knows about running in one of this project's images:
// which folders outlast the container, where the project is, and whose it is.
package container

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/mcp/settings"
)

const (
	// Marker is a variable that the images set. Other containers, such as those that people develop in, are taken for machines.
	Marker = "MCPS_IMAGE"
	// Temporary is the setting by which a user accepts that data ends with the container.
	Temporary = "MCP_TEMPORARY"

	// Data is where the images keep stores.
	Data = "/data"
	// DataVolume is the volume that printed entries mount there.
	DataVolume = "mcps-data"
	// Workspace is the usual place of a project.
	Workspace = "/workspace"
)

// A Container is the one that this process runs in. Outside the images it is nil, which keeps everything.
type Container struct {
	mounts    []mount
	temporary bool
}

// Find returns the container, or nil.
func Find(environ settings.Environ) *Container {
	if environ.Get(Marker) == "" {
		return nil
	}
	table, _ := os.ReadFile("/proc/self/mountinfo") // without it, nothing is known to be kept
	temporary, _ := settings.ParseBool(strings.TrimSpace(environ.Get(Temporary)))
	return &Container{mounts: parseMounts(string(table)), temporary: temporary}
}

// Keeps reports whether what is written at a path outlasts the container. The path need not exist.
func (c *Container) Keeps(name string) bool { return c == nil || c.mountOf(realPath(name)).lasts() }

// CheckStore refuses a store that would end with the container, unless the user accepts that.
// folder is the one to mount: the store itself, or the one that holds it.
func (c *Container) CheckStore(store, folder string) error {
	if c.Keeps(store) || c.temporary {
		return nil
	}
	return fmt.Errorf("nothing is saved, because %s would end with this container. To keep it, add %s to docker run; "+
		"if it may be lost, add -e %s=true", store, VolumeFor(folder), Temporary)
}

// VolumeFor returns the argument of docker run that keeps a folder.
func VolumeFor(folder string) string {
	if within(Data, folder) {
		return "-v " + DataVolume + ":" + Data
	}
	if folder == "/" {
		return "-v " + DataVolume + ":" + Data + " and a path in that folder"
	}
	return "-v " + DataVolume + ":" + folder
}

// CheckFile refuses a write to a user's file that the user would never see. name leads through no link.
func (c *Container) CheckFile(name string) error {
	if c == nil || c.temporary || c.mountOf(name).lasts() {
		return nil
	}
	lost := name + " is in no mounted folder, so it would end with this container"
	var mounted []string
	for _, m := range c.usersMounts() {
		if rest, ok := m.belowSource(name); ok {
			return fmt.Errorf("%s; here that path is %s", lost, path.Join(m.point, rest))
		}
		if !m.readOnly && m.point != Data {
			mounted = append(mounted, m.point)
		}
	}
	if len(mounted) > 0 {
		return fmt.Errorf("%s; use a path in %s", lost, strings.Join(mounted, " or "))
	}
	return fmt.Errorf("%s. Add -v FOLDER:%s to docker run, or -e %s=true if files may be lost", lost, Workspace, Temporary)
}

var refusedByLoopback = regexp.MustCompile(`(?i)(\blocalhost|\b127\.\d+\.\d+\.\d+|\[::1\]).*connection (was )?refused`)

// Advice returns what the container has to do with a failure, or "".
func (c *Container) Advice(failure string) string {
	if c == nil {
		return ""
	}
	if refusedByLoopback.MatchString(failure) {
		return "This server runs in a container, where localhost is the container itself. To reach the machine, use host.docker.internal " +
			"(on Linux, with --add-host=host.docker.internal:host-gateway), or run it with --network host."
	}
	if strings.Contains(failure, "permission denied") {
		if user, group, ok := c.owner(); ok && user != os.Getuid() {
			return fmt.Sprintf("This container runs as user %d. To act as the mounted folder's owner, add --user %d:%d to docker run.",
				os.Getuid(), user, group)
		}
	}
	return ""
}

// mountOf returns the mount that holds a path. Of two at one point, the later covers the earlier.
func (c *Container) mountOf(name string) mount {
	var deepest mount
	for _, m := range c.mounts {
		if within(m.point, name) && len(m.point) >= len(deepest.point) {
			deepest = m
		}
	}
	return deepest
}

// usersMounts returns the lasting mounts, but for those that the engine adds or that are part of the system.
func (c *Container) usersMounts() []mount {
	system := []string{"/bin", "/dev", "/etc", "/lib", "/proc", "/run", "/sbin", "/sys", "/usr/bin", "/usr/lib", "/usr/local", "/usr/sbin",
		"/usr/share", "/var/run"}
	return slices.DeleteFunc(slices.Clone(c.mounts), func(m mount) bool {
		return !m.lasts() || slices.ContainsFunc(system, func(folder string) bool { return within(folder, m.point) })
	})
}

// project returns the folder where relative paths should start, or "" if no one folder is clearly it.
// usesData says that what is mounted at Data is the server's store.
func (c *Container) project(usesData bool, isFolder func(string) bool) string {
	var candidates []string
	for _, m := range c.usersMounts() {
		if m.point == Workspace {
			return Workspace
		}
		isOwn := m.point == "/config" || m.point == "/tmp" || m.point == Data && (usesData || m.volume() != "")
		isInner := slices.ContainsFunc(candidates, func(outer string) bool { return within(outer, m.point) })
		if !isOwn && !isInner && !strings.Contains(m.point, "/.") && isFolder(m.point) {
			candidates = append(candidates, m.point)
		}
	}
	if len(candidates) != 1 {
		return ""
	}
	return candidates[0]
}

// realPath follows the links in the part of a path that exists.
func realPath(name string) string {
	name, _ = filepath.Abs(name)
	if actual, err := filepath.EvalSymlinks(name); err == nil {
		return actual
	}
	if name == filepath.Dir(name) {
		return name
	}
	return filepath.Join(realPath(filepath.Dir(name)), filepath.Base(name))
}

func within(folder, name string) bool {
	return name == folder || strings.HasPrefix(name, strings.TrimSuffix(folder, "/")+"/")
}
