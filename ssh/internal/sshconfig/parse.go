// Package sshconfig reads OpenSSH's client configuration, as ssh_config(5) describes it.
//
// The server reads it at each call, follows these keywords, and ignores the others:
//
//   - Host, Include, and Match with all, host, originalhost, user, localuser, tagged, exec and final;
//   - HostName, Port, User, ProxyJump, ProxyCommand, AddressFamily and ConnectTimeout;
//   - IdentityFile, IdentitiesOnly, IdentityAgent, CertificateFile and PubkeyAuthentication;
//   - UserKnownHostsFile, GlobalKnownHostsFile, HostKeyAlias, and StrictHostKeyChecking if it is yes;
//   - Ciphers, MACs, KexAlgorithms and HostKeyAlgorithms.
package sshconfig

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/system/proc"
	"github.com/mcps/mcps/internal/text/bom"
)

const (
	maxDepth = 16
	maxFiles = 1000
)

// A Config is a list of files, of which the first to give a value wins.
type Config struct {
	files   [][]line
	environ settings.Environ
	read    int
}

type line struct {
	keyword  string // in lower case
	raw      string
	args     []string
	included [][]line
}

// Load reads the files that exist, with those that they include.
func Load(environ settings.Environ, paths ...string) (*Config, error) {
	c := &Config{environ: environ}
	for _, path := range paths {
		base := filepath.Join(environ.Home(), ".ssh")
		if path == SystemFile {
			base = filepath.Dir(path)
		}
		lines, err := c.load(path, base, 0)
		if err != nil {
			return nil, err
		}
		c.files = append(c.files, lines)
	}
	return c, nil
}

// SystemFile holds the defaults of all users.
const SystemFile = "/etc/ssh/ssh_config"

func (c *Config) load(path, base string, depth int) ([]line, error) {
	c.read++
	if depth > maxDepth || c.read > maxFiles {
		return nil, fmt.Errorf("%s: Include goes more than %d deep, or to more than %d files", path, maxDepth, maxFiles)
	}
	if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
		return nil, nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	lines, err := parse(string(bom.Decode(data)))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for i, l := range lines {
		if l.keyword != "include" {
			continue
		}
		for _, pattern := range l.args {
			pattern = c.environ.ExpandHome(pattern)
			if !filepath.IsAbs(pattern) {
				pattern = filepath.Join(base, pattern)
			}
			matches, _ := filepath.Glob(pattern) // a bad pattern matches nothing, as for ssh
			for _, match := range matches {
				included, err := c.load(match, base, depth+1)
				if err != nil {
					return nil, err
				}
				lines[i].included = append(lines[i].included, included)
			}
		}
	}
	return lines, nil
}

func parse(text string) ([]line, error) {
	var lines []line
	for i, text := range strings.Split(text, "\n") {
		text = strings.TrimSpace(text)
		if text == "" || text[0] == '#' {
			continue
		}
		end := strings.IndexAny(text+" ", " \t=")
		l := line{keyword: strings.ToLower(text[:end]), raw: strings.TrimLeft(text[end:], " \t=")}
		if strings.ContainsFunc(l.keyword, func(r rune) bool { return r > '~' }) || strings.Contains(text, "\r") {
			return nil, fmt.Errorf("line %d holds a character that ssh would not read, such as a no-break space or a lone CR", i+1)
		}
		l.args = []string{l.raw} // a command is not split: it goes to a shell as it is
		if !strings.HasSuffix(l.keyword, "command") {
			var err error
			l.args, err = splitArguments(l.raw)
			if err != nil {
				return nil, fmt.Errorf("line %d: %w", i+1, err)
			}
		}
		if l.raw == "" || len(l.args) == 0 {
			return nil, fmt.Errorf("line %d: %.40s has no value", i+1, text[:end])
		}
		lines = append(lines, l)
	}
	return lines, nil
}

// splitArguments returns the words before a comment, which may itself hold a lone quote.
func splitArguments(raw string) ([]string, error) {
	for i := range len(raw) {
		if raw[i] == '#' && (i == 0 || raw[i-1] == ' ' || raw[i-1] == '\t') {
			if words, err := proc.Split(raw[:i]); err == nil {
				return words, nil
			}
		}
	}
	return proc.Split(raw)
}

// Aliases lists the names that Host lines give outright, in order.
func (c *Config) Aliases() []string { return appendAliases(nil, c.files) }

func appendAliases(names []string, files [][]line) []string {
	for _, l := range slices.Concat(files...) {
		names = appendAliases(names, l.included)
		for _, name := range l.args {
			if l.keyword == "host" && !strings.ContainsAny(name, "*?!") && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}
