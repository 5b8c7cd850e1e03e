package serve

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/mcp/settings"
)

// A launch is how a client starts a server.
type launch struct {
	Type    string            `json:"type,omitempty"`
	Command string            `json:"command"`
	Args    []string          `json:"args"`
	Env     map[string]string `json:"env,omitempty"`
}

// printConfig prints a client's entry for this server.
func (in *instance[Config]) printConfig(p Process) error {
	names := slices.DeleteFunc(slices.Clone(p.Args), func(arg string) bool { return arg == "--docker" })
	if len(names) != 1 || !slices.Contains(clientNames(), names[0]) {
		return usagef("config needs one of %s", strings.Join(clientNames(), ", "))
	}
	if in.env.Site.Addr != "" {
		return in.printRemoteConfig(p.Stdout, names[0])
	}
	c := clients()[names[0]]
	env, mounts := in.entrySettings(p.Environ)
	for name, value := range c.settings {
		env[name] = cmp.Or(env[name], value)
	}
	l := launch{Command: in.executable(), Args: []string{}, Env: env}
	if len(names) < len(p.Args) {
		l = in.inDocker(env, mounts)
		in.warnOfLoopback(p)
	}
	_, err := io.WriteString(p.Stdout, c.local(in.Name, l))
	return err
}

func (in *instance[Config]) printRemoteConfig(w io.Writer, clientName string) error {
	address, err := in.env.Site.URL()
	if err != nil {
		return err
	}
	entry, ok := RemoteEntries(in.Name, address)[clientName]
	if !ok {
		return usagef("the file of %s takes no URL; give it a gateway whose one server has this url", clientName)
	}
	_, err = io.WriteString(w, entry)
	return err
}

// entrySettings returns the settings that are required or set now, and the mounts that a container needs for them.
// While none is set, it suggests those that have an example.
func (in *instance[Config]) entrySettings(environ settings.Environ) (env map[string]string, mounts []string) {
	env = map[string]string{}
	own := settings.Describe(&in.config)
	untouched := !slices.ContainsFunc(own, func(s settings.Setting) bool {
		_, value := s.Lookup(environ)
		return value != ""
	})
	for _, s := range append(own, settings.Describe(&in.env.Common)...) {
		_, value := s.Lookup(environ)
		switch {
		case value == "" && s.Store:
			mounts = append(mounts, "-v", "mcps-data:/data") // or the store would end with the container
		case value == "" && !s.Required && (s.Example == "" || !untouched):
		case s.Secret || value == "":
			env[s.Name] = cmp.Or(s.Example, "<"+s.Name+">")
		case len(s.Paths()) > 0:
			// The client will start the server in some other folder.
			paths := absolute(s.Paths())
			env[s.Name] = strings.Join(paths, ",")
			mounts = append(mounts, volumes(paths, s.Store)...)
		default:
			env[s.Name] = in.env.Secrets.Text(value)
		}
	}
	return env, mounts
}

func (in *instance[Config]) inDocker(env map[string]string, mounts []string) launch {
	// Without a local image, Docker would pull whatever a stranger has published under this name, and hand it the user's tokens.
	args := slices.Concat([]string{"run", "-i", "--rm", "--pull=never"}, in.DockerArgs, mounts)
	for _, name := range slices.Sorted(maps.Keys(env)) {
		args = append(args, "-e", name)
	}
	return launch{Command: "docker", Args: append(args, "mcps/"+in.Name+":latest"), Env: env}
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

// executable is this binary, or its installed name if go run will soon delete it.
func (in *instance[Config]) executable() string {
	path, err := os.Executable()
	if err != nil || strings.Contains(path, "go-build") {
		return "mcp-" + in.Name
	}
	return path
}

func absolute(paths []settings.Path) []string {
	var all []string
	for _, path := range paths {
		abs, _ := filepath.Abs(string(path))
		all = append(all, cmp.Or(abs, string(path)))
	}
	return all
}

// volumes returns the arguments that make each path the same inside a container.
func volumes(paths []string, store bool) []string {
	var args []string
	for _, path := range paths {
		// Docker would make a folder of a file that does not exist yet.
		if _, err := os.Stat(path); err != nil || store {
			path = filepath.Dir(path)
		}
		args = append(args, "-v", path+":"+path)
	}
	return args
}
