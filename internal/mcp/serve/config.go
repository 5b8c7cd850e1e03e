package serve

import (
	"cmp"
	"maps"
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

// printConfig prints a client's entry for this server, with the settings that
// are required or set now. While none is set, it suggests those that have an example.
func (in *instance[Config]) printConfig(p Process) error {
	names := slices.DeleteFunc(slices.Clone(p.Args), func(arg string) bool { return arg == "--docker" })
	if len(names) != 1 || clients()[names[0]] == nil {
		return usagef("config needs one of %s", strings.Join(clientNames(), ", "))
	}
	if in.env.Site.Addr != "" {
		return in.printRemoteConfig(p.Stdout, names[0])
	}
	l := launch{Command: in.executable(), Args: []string{}, Env: map[string]string{}}
	var mounts []string
	own := settings.Describe(&in.config)
	untouched := !slices.ContainsFunc(own, func(s settings.Setting) bool {
		_, value := s.Lookup(p.Environ)
		return value != ""
	})
	for _, s := range append(own, settings.Describe(&in.env.Common)...) {
		_, value := s.Lookup(p.Environ)
		switch {
		case value == "" && s.Store:
			mounts = append(mounts, "-v", "mcps-data:/data") // or the store would end with the container
		case value == "" && !s.Required && (s.Example == "" || !untouched):
		case s.Secret || value == "":
			l.Env[s.Name] = cmp.Or(s.Example, "<"+s.Name+">")
		case len(s.Paths()) > 0:
			// The client will start the server in some other folder.
			paths := absolute(s.Paths())
			l.Env[s.Name] = strings.Join(paths, ",")
			mounts = append(mounts, volumes(paths, s.Store)...)
		default:
			l.Env[s.Name] = in.env.Secrets.Text(value)
		}
	}
	if len(names) < len(p.Args) {
		l.Command = "docker"
		l.Args = slices.Concat([]string{"run", "-i", "--rm"}, in.DockerArgs, mounts)
		for _, name := range slices.Sorted(maps.Keys(l.Env)) {
			l.Args = append(l.Args, "-e", name)
		}
		l.Args = append(l.Args, "mcps/"+in.Name+":latest")
	}
	_, err := p.Stdout.Write([]byte(clients()[names[0]](in.Name, l)))
	return err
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
