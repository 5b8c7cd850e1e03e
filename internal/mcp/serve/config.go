package serve

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/mcp/clients"
	"github.com/mcps/mcps/internal/mcp/settings"
)

const tokenPlaceholder = "<TOKEN>"

// A configRequest is the command line of config.
type configRequest struct {
	client                             clients.Client
	docker, write, remove, withSecrets bool
	file                               string
	folders                            []string
}

func parseConfigRequest(args []string) (r configRequest, err error) {
	switches := map[string]*bool{"--docker": &r.docker, "--write": &r.write, "--remove": &r.remove, "--with-secrets": &r.withSecrets}
	var words []string
	for i := 0; i < len(args); i++ {
		switch flag, value, hasValue := strings.Cut(args[i], "="); {
		case switches[args[i]] != nil:
			*switches[args[i]] = true
		case flag == "--file" && hasValue:
			r.file = value
		case flag == "--file" && i+1 < len(args):
			i++
			r.file = args[i]
		case strings.HasPrefix(flag, "--"):
			return r, usagef("config takes --write, --remove, --file PATH, --with-secrets, --docker and --http ADDR, not %s", flag)
		default:
			words = append(words, args[i])
		}
	}
	var isKnown bool
	if len(words) > 0 {
		r.client, isKnown = clients.Named(words[0])
		r.folders = words[1:]
	}
	switch {
	case !isKnown || len(r.folders) > 0 && !r.docker:
		return r, usagef("config needs one of %s", strings.Join(clients.Names(), ", "))
	case r.write && r.remove:
		return r, usagef("give --write or --remove, not both")
	case !r.write && (r.withSecrets || r.file != "" && !r.remove):
		return r, usagef("--file and --with-secrets go with --write")
	}
	return r, nil
}

// runConfig prints a client's entry for this server, or changes it in the client's file.
func (in *instance[Config]) runConfig(ctx context.Context, p Process) error {
	if len(p.Args) > 0 && p.Args[0] == NeedsQuery {
		needs, err := in.needs(p.Environ)
		if err != nil {
			return err
		}
		return printJSON(p.Stdout, needs)
	}
	r, err := parseConfigRequest(p.Args)
	if err != nil {
		return err
	}
	isRemote := in.env.Site.Addr != ""
	switch {
	case !r.client.StartsPrograms() && !isRemote:
		return usagef("%s takes only a URL; add --http ADDRESS, and start the server with the same", r.client.Name)
	case !r.client.TakesURL() && isRemote:
		return usagef("the file of %s takes no URL; give it a gateway whose one server has this url", r.client.Name)
	case r.write || r.remove:
		return in.changeEntry(ctx, p, r)
	}
	in.adviseOnToolset(p, r.client)
	if isRemote {
		address, err := in.env.Site.URL()
		if err == nil {
			_, err = io.WriteString(p.Stdout, r.client.PrintRemote(in.Name, address, tokenPlaceholder))
		}
		return err
	}
	l, err := in.launch(ctx, p, r, r.client.Settings)
	if err == nil {
		_, err = io.WriteString(p.Stdout, r.client.PrintLocal(in.Name, l))
	}
	return err
}

func (in *instance[Config]) adviseOnToolset(p Process, c clients.Client) {
	switch {
	case c.Settings[clients.ToolsetSetting] == "" || p.Environ.Get(clients.ToolsetSetting) != "":
	case in.env.Site.Addr != "":
		fmt.Fprintln(p.Stderr, "For a small model, start the server with MCP_TOOLSET=simple.")
	default:
		fmt.Fprintln(p.Stderr, "This entry has MCP_TOOLSET=simple, which suits a small model. For every tool, make it full.")
	}
}

// launch returns how the client is to start this server. defaults are for the variables that the settings leave open.
func (in *instance[Config]) launch(ctx context.Context, p Process, r configRequest, defaults map[string]string) (clients.Launch, error) {
	if r.docker {
		return in.dockerLaunch(ctx, p, r.folders, defaults)
	}
	l := clients.Launch{Command: in.executable(), Args: []string{}, Env: in.entrySettings(p.Environ)}
	for name, value := range defaults {
		l.Env[name] = cmp.Or(l.Env[name], value)
	}
	return l, nil
}

func printJSON(w io.Writer, v any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(v)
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
