package serve

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/mcp/clients"
	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/system/container"
)

// Docker is what a server needs in a container, beyond what its settings say.
type Docker struct {
	// Args go into the docker run line as they are.
	Args []string
	// Project says what the server does with the folder that it works in.
	Project ProjectUse
	// KeepsState gives a server that has no store a volume of its own, at /data.
	KeepsState bool
}

// A ProjectUse is what a server does with a folder of the user's.
type ProjectUse int

// The uses.
const (
	NoProject ProjectUse = iota
	ReadsProject
	ChangesProject
)

// NeedsQuery takes the place of a client's name to have config print its Needs as JSON. A proxy asks that of its servers.
const NeedsQuery = "needs"

// Needs are what one or more servers need of a container.
type Needs struct {
	Mounts []Mount
	// Projects are the mounted folders to work in. Relative paths start at the first.
	Projects   []string
	ProjectUse ProjectUse
	Args       []string
	// Env is for the entry's own variables, which Docker is told to pass on.
	Env map[string]string `json:"-"`
}

// A Mount is a volume or a path of the host, and its place in the container.
type Mount struct {
	Source, Target string
	ReadOnly       bool
}

// Bind returns the mount that gives a path the same name in the container, so that a model can use the paths that its user does.
func Bind(path string, readOnly bool) Mount {
	return Mount{Source: path, Target: inContainer(path), ReadOnly: readOnly}
}

// inContainer changes only the paths of Windows: C:\work becomes /c/work.
func inContainer(path string) string {
	drive := filepath.VolumeName(path)
	if drive == "" {
		return path
	}
	return filepath.ToSlash(filepath.Join("/", strings.ToLower(strings.Trim(drive, `:\`)), path[len(drive):]))
}

// Add adds a mount. One place is mounted once, and is writable if anybody needs that.
func (n *Needs) Add(m Mount) {
	i := slices.IndexFunc(n.Mounts, func(other Mount) bool { return other.Target == m.Target })
	if i < 0 {
		n.Mounts = append(n.Mounts, m)
		return
	}
	n.Mounts[i].ReadOnly = n.Mounts[i].ReadOnly && m.ReadOnly
}

func (m Mount) arguments() []string {
	if !m.ReadOnly && !strings.Contains(m.Target, ":") {
		return []string{"-v", m.Source + ":" + m.Target}
	}
	// What is only read may be a file, and -v would make a folder in the place of one that is missing. Nor can -v take a colon.
	fields := []string{"type=bind", "source=" + m.Source, "target=" + m.Target}
	if !filepath.IsAbs(m.Source) {
		fields[0] = "type=volume"
	}
	if m.ReadOnly {
		fields = append(fields, "readonly")
	}
	for i, field := range fields {
		if strings.ContainsAny(field, `,"`) {
			fields[i] = `"` + strings.ReplaceAll(field, `"`, `""`) + `"`
		}
	}
	return []string{"--mount", strings.Join(fields, ",")}
}

// needs goes by the settings alone, never by what is on disk, so that it is the same inside the image as outside.
func (in *instance[Config]) needs(environ settings.Environ) (Needs, error) {
	n := Needs{ProjectUse: in.Docker.Project, Args: slices.Clone(in.Docker.Args), Env: in.entrySettings(environ)}
	all := slices.Concat(settings.Describe(&in.config), settings.Describe(&in.env.Common))
	usesDatabase := slices.ContainsFunc(all, func(s settings.Setting) bool {
		_, value := s.Lookup(environ)
		return s.Mount == settings.MountNoStore && value != ""
	})
	if in.Docker.KeepsState {
		n.Add(Mount{Source: "mcps-" + in.Name, Target: container.Data})
	}
	for _, s := range all {
		_, value := s.Lookup(environ)
		switch {
		case s.Store && (value == "" || in.env.Container != nil && value == container.Data):
			delete(n.Env, s.Name) // the image's own
			if !usesDatabase {
				n.Add(Mount{Source: container.DataVolume, Target: container.Data})
			}
		case value != "" && s.Mount != settings.MountNothing && len(s.Paths()) > 0:
			if err := in.mountSetting(&n, s); err != nil {
				return n, fmt.Errorf("%s: %w", s.Name, err)
			}
		}
	}
	return n, nil
}

func (in *instance[Config]) mountSetting(n *Needs, s settings.Setting) error {
	var targets []string
	for _, path := range absolute(s.Paths()) {
		targets = append(targets, inContainer(path))
		switch {
		case strings.HasPrefix(path, "/dev/"):
		case s.Mount == settings.MountProject:
			if err := in.addProject(n, path); err != nil {
				return err
			}
		case s.Mount == settings.MountWritable:
			n.Add(Bind(path, false))
		case s.Mount == settings.MountParent || s.Store:
			n.Add(Bind(filepath.Dir(path), false))
		default:
			n.Add(Bind(path, true))
		}
	}
	n.Env[s.Name] = strings.Join(targets, ",")
	return nil
}

func (in *instance[Config]) addProject(n *Needs, folder string) error {
	// Inside the image, the host's folders cannot be seen.
	if _, err := os.Stat(folder); err != nil && in.env.Container == nil {
		return err
	}
	m := Bind(folder, in.Docker.Project == ReadsProject)
	n.Add(m)
	n.Projects = append(n.Projects, m.Target)
	return nil
}

// dockerLaunch returns the entry for the image. folders are projects that were named on the command line.
func (in *instance[Config]) dockerLaunch(
	ctx context.Context, p Process, folders []string, defaults map[string]string,
) (clients.Launch, error) {
	n, err := in.needs(p.Environ)
	if err == nil && in.MoreNeeds != nil {
		err = in.MoreNeeds(ctx, in.config, in.env, &n)
	}
	if err != nil {
		return clients.Launch{}, err
	}
	if len(folders) > 0 && n.ProjectUse == NoProject {
		return clients.Launch{}, usagef("this server works in no folder, so config takes none")
	}
	fromSettings := n.Projects
	n.Projects = nil
	for _, folder := range folders {
		if err := in.addProject(&n, absolute([]settings.Path{settings.Path(p.Environ.ExpandHome(folder))})[0]); err != nil {
			return clients.Launch{}, err
		}
	}
	n.Projects = append(n.Projects, fromSettings...)
	if n.ProjectUse != NoProject && len(n.Projects) == 0 {
		n.Add(Mount{Source: "mcps-workspace", Target: container.Workspace})
		n.Projects = []string{container.Workspace}
		fmt.Fprintln(p.Stderr, "This entry works in a volume, mcps-workspace. For a folder of yours, put its path after --docker.")
	}
	for name, value := range defaults {
		n.Env[name] = cmp.Or(n.Env[name], value)
	}
	in.warnOfLoopback(p)

	// Without a local image, Docker would pull whatever a stranger has published under this name, and hand it the user's tokens.
	args := append([]string{"run", "-i", "--rm", "--pull=never"}, n.Args...)
	for _, m := range n.Mounts {
		if m.Target == "/" {
			return clients.Launch{}, fmt.Errorf("a container cannot mount %s at its own top; name a folder below that", m.Source)
		}
		args = append(args, m.arguments()...)
	}
	if n.ProjectUse != NoProject {
		args = append(args, "-w", n.Projects[0])
	}
	for _, name := range slices.Sorted(maps.Keys(n.Env)) {
		args = append(args, "-e", name)
	}
	return clients.Launch{Command: "docker", Args: append(args, "mcps/"+in.Name+":latest"), Env: n.Env}, nil
}

func (in *instance[Config]) warnOfLoopback(p Process) {
	for _, s := range settings.Describe(&in.config) {
		_, value := s.Lookup(p.Environ)
		if namesLoopback(cmp.Or(value, s.Default)) {
			fmt.Fprintf(p.Stderr, "Warning: %s points at localhost, which in a container is the container itself. Use this machine's "+
				"address, or host.docker.internal (on Linux, with --add-host=host.docker.internal:host-gateway).\n", s.Name)
		}
	}
}

// namesLoopback takes a URL, or a host with or without a user and a port.
func namesLoopback(address string) bool {
	if !strings.Contains(address, "://") {
		address = "//" + address
	}
	parsed, err := url.Parse(address)
	if err != nil {
		return false
	}
	return strings.EqualFold(parsed.Hostname(), "localhost") || net.ParseIP(parsed.Hostname()).IsLoopback()
}
