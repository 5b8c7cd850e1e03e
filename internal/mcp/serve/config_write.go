package serve

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/mcp/clients"
	"github.com/mcps/mcps/internal/mcp/settings"
)

// changeEntry does --write and --remove.
func (in *instance[Config]) changeEntry(ctx context.Context, p Process, r configRequest) error {
	path, err := in.clientFile(p.Environ, r)
	if err != nil {
		return err
	}
	isRemote := in.env.Site.Addr != ""
	entry, err := r.client.Open(path, in.Name, in.executable(), isRemote)
	if err != nil {
		return err
	}
	var outcome clients.Outcome
	var notes []string
	done, needless := "Wrote the entry %s to %s. Restart "+r.client.Name+" to use it.", "The entry %s is in %s already."
	switch {
	case r.remove && entry.Stranger != "":
		return fmt.Errorf("%s was left alone: its entry %s runs another program, %s", path, in.Name, entry.Stranger)
	case r.remove:
		done, needless = "Removed the entry %s from %s.", "There is no entry %s in %s."
		outcome, err = entry.Remove()
	case isRemote:
		outcome, notes, err = in.writeRemote(p, r, entry)
	default:
		outcome, notes, err = in.writeLocal(ctx, p, r, entry)
	}
	if err != nil {
		return err
	}
	if !outcome.Changed {
		done = needless
	}
	if entry.Stranger != "" {
		notes = append(notes, "It replaces an entry of that name which ran another program, "+entry.Stranger+".")
	}
	if entry.URL != "" && r.write && !isRemote {
		notes = append(notes, "It replaces an entry of that name which had a URL.")
	}
	if outcome.Backup != "" {
		notes = append(notes, "The file as it was is in "+outcome.Backup+".")
	}
	_, err = fmt.Fprintln(p.Stdout, strings.Join(append([]string{fmt.Sprintf(done, in.Name, path)}, notes...), "\n"))
	return err
}

func (in *instance[Config]) clientFile(environ settings.Environ, r configRequest) (string, error) {
	switch {
	case !r.client.HasFile():
		return "", usagef("%s keeps its entries in no file; print the entry, and put it in %s", r.client.Name, r.client.Place)
	case r.file != "":
		return absolute([]settings.Path{settings.Path(environ.ExpandHome(r.file))})[0], nil
	case r.client.File == nil:
		return "", usagef("name %s with --file PATH", r.client.Place)
	case in.env.Container != nil:
		return "", usagef("a container cannot see the files of %s; print the entry, or mount the file and name it with --file", r.client.Name)
	case environ.Home() == "":
		return "", usagef("HOME is not set; name the client's file with --file PATH")
	}
	return r.client.File(environ), nil
}

func (in *instance[Config]) writeRemote(p Process, r configRequest, entry *clients.Entry) (clients.Outcome, []string, error) {
	address, err := in.env.Site.URL()
	if err != nil {
		return clients.Outcome{}, nil, err
	}
	token := p.Environ.Get("MCP_HTTP_TOKEN")
	var notes []string
	switch {
	case r.withSecrets && token == "":
		return clients.Outcome{}, nil, usagef("--with-secrets needs the token in MCP_HTTP_TOKEN")
	case r.withSecrets:
	case entry.URL == address:
		return clients.Outcome{}, nil, nil // it may hold the user's token
	default:
		token = tokenPlaceholder
		notes = append(notes, "Replace "+tokenPlaceholder+" there, or repeat this with MCP_HTTP_TOKEN set and --with-secrets.")
	}
	in.adviseOnToolset(p, r.client)
	outcome, err := entry.WriteRemote(address, token)
	return outcome, notes, err
}

// writeLocal puts the shell's settings on top of those in the present entry, so that a repeat drops no limit and no token.
func (in *instance[Config]) writeLocal(
	ctx context.Context, p Process, r configRequest, entry *clients.Entry,
) (clients.Outcome, []string, error) {
	shell := p.Environ
	p.Environ = nil
	var kept []string
	for _, name := range slices.Sorted(maps.Keys(entry.Env)) {
		// A reference, such as ${NAME}, or a placeholder has no value to check or to mount.
		if !strings.ContainsAny(entry.Env[name], "${<") && !in.isSet(name, shell) {
			p.Environ = append(p.Environ, name+"="+entry.Env[name])
			kept = append(kept, name)
		}
	}
	p.Environ = slices.Concat(shell, p.Environ)
	in, err := in.load(p)
	if err != nil {
		return clients.Outcome{}, nil, err
	}
	defaults := map[string]string{}
	maps.Copy(defaults, r.client.Settings)
	maps.Copy(defaults, entry.Env)
	l, err := in.launch(ctx, p, r, defaults)
	if err != nil {
		return clients.Outcome{}, nil, err
	}
	notes, err := in.replacePlaceholders(&l, r, shell, entry.Env)
	if err != nil {
		return clients.Outcome{}, nil, err
	}
	if len(kept) > 0 {
		notes = append(notes, "It keeps its "+strings.Join(kept, ", ")+".")
	}
	in.adviseOnToolset(p, r.client)
	outcome, err := entry.WriteLocal(l)
	return outcome, notes, err
}

// isSet reports whether a variable is one of this server's settings, and has a value under any of its names.
func (in *instance[Config]) isSet(name string, environ settings.Environ) bool {
	return slices.ContainsFunc(in.Settings(), func(s settings.Setting) bool {
		_, value := s.Lookup(environ)
		return value != "" && (s.Name == name || slices.Contains(s.Aliases, name))
	})
}

// replacePlaceholders leaves no example and no placeholder in an entry, as a server would take it for the value.
func (in *instance[Config]) replacePlaceholders(
	l *clients.Launch, r configRequest, shell settings.Environ, present map[string]string,
) (notes []string, err error) {
	for _, s := range in.Settings() {
		if _, isInEntry := l.Env[s.Name]; !isInEntry {
			continue
		}
		_, value := s.Lookup(shell)
		isSecret := s.Secret || in.env.Secrets.Text(value) != value
		old, hasOld := present[s.Name]
		hasOld = hasOld && !strings.HasPrefix(old, "<")
		switch {
		case value != "" && !isSecret:
		case value != "" && r.withSecrets:
			l.Env[s.Name] = value
		case hasOld:
			l.Env[s.Name] = old
			if value != "" && value != old && !strings.ContainsAny(old, "${") {
				notes = append(notes, s.Name+" keeps the value that it had. To write the one in your shell, add --with-secrets.")
			}
		case r.client.Settings[s.Name] != "":
		case !isSecret && s.Required:
			return nil, fmt.Errorf("set %s first. %s", s.Name, s.Help)
		case !isSecret:
			delete(l.Env, s.Name)
		default:
			delete(l.Env, s.Name)
			note := "%s is a secret, and was not written. Add it there, or set it and repeat this with --with-secrets."
			if r.client.PassOn(l, s.Name) {
				note = "%s is a secret, and was not written. Set it where " + r.client.Name + " starts, or add --with-secrets."
			}
			notes = append(notes, fmt.Sprintf(note, s.Name))
		}
	}
	return notes, nil
}
