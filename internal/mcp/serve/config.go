package serve

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/mcp/settings"
)

// A launch is how a client starts a server.
type launch struct {
	Type      string            `json:"type,omitempty"`
	Command   string            `json:"command"`
	Args      []string          `json:"args"`
	Env       map[string]string `json:"env,omitempty"`
	TimeoutMS int64             `json:"timeout_ms,omitempty"`
}

// printConfig prints a client's entry for this server.
func (in *instance[Config]) printConfig(ctx context.Context, p Process) error {
	if len(p.Args) > 0 && p.Args[0] == NeedsQuery {
		needs, err := in.needs(p.Environ)
		if err == nil {
			_, err = io.WriteString(p.Stdout, indented(needs))
		}
		return err
	}
	words := slices.DeleteFunc(slices.Clone(p.Args), func(arg string) bool { return arg == "--docker" })
	inDocker := len(words) < len(p.Args)
	if len(words) == 0 || !slices.Contains(clientNames(), words[0]) || len(words) > 1 && !inDocker {
		return usagef("config needs one of %s", strings.Join(clientNames(), ", "))
	}
	c := clients()[words[0]]
	isRemote := in.env.Site.Addr != ""
	if c.local == nil && !isRemote {
		return usagef("%s takes only a URL; add --http ADDRESS, and start the server with the same", words[0])
	}
	if c.settings[toolsetSetting] != "" && p.Environ.Get(toolsetSetting) == "" {
		advice := "This entry has MCP_TOOLSET=simple, which suits a small model. For every tool, make it full."
		if isRemote {
			advice = "For a small model, start the server with MCP_TOOLSET=simple."
		}
		fmt.Fprintln(p.Stderr, advice)
	}
	if isRemote {
		return in.printRemoteConfig(p.Stdout, words[0])
	}
	l := launch{Command: in.executable(), Args: []string{}, Env: in.entrySettings(p.Environ)}
	for name, value := range c.settings {
		l.Env[name] = cmp.Or(l.Env[name], value)
	}
	var err error
	if inDocker {
		l, err = in.dockerLaunch(ctx, p, words[1:], c.settings)
	}
	if err == nil {
		_, err = io.WriteString(p.Stdout, c.local(in.Name, l))
	}
	return err
}

func (in *instance[Config]) printRemoteConfig(w io.Writer, clientName string) error {
	address, err := in.env.Site.URL()
	if err != nil {
		return err
	}
	remote := clients()[clientName].remote
	if remote == nil {
		return usagef("the file of %s takes no URL; give it a gateway whose one server has this url", clientName)
	}
	_, err = io.WriteString(w, remote(in.Name, address, tokenPlaceholder))
	return err
}

// entrySettings returns the settings that are required or set now.
// While none is set, it suggests those that have an example.
func (in *instance[Config]) entrySettings(environ settings.Environ) map[string]string {
	env := map[string]string{}
	own := settings.Describe(&in.config)
	untouched := !slices.ContainsFunc(own, func(s settings.Setting) bool {
		_, value := s.Lookup(environ)
		return value != "" && !s.Store // an image may set that itself
	})
	for _, s := range append(own, settings.Describe(&in.env.Common)...) {
		_, value := s.Lookup(environ)
		switch {
		case value == "" && !s.Required && (s.Example == "" || !untouched):
		case s.Secret || value == "":
			env[s.Name] = cmp.Or(s.Example, "<"+s.Name+">")
		case len(s.Paths()) > 0:
			// The client will start the server in some other folder.
			env[s.Name] = strings.Join(absolute(s.Paths()), ",")
		default:
			env[s.Name] = in.env.Secrets.Text(value)
		}
	}
	return env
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
