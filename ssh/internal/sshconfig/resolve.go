package sshconfig

import (
	"cmp"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/mcp/settings"
)

// A Query is a destination as it would be given to ssh.
type Query struct {
	Host, User, Port string // User and Port may be empty
	LocalUser        string
	// Exec reports whether the command of a "Match exec" succeeds. If it is nil, none does.
	Exec func(command string) bool
}

// Options are what a configuration says about one destination.
type Options struct {
	query    Query
	environ  settings.Environ
	values   map[string][]string
	specific map[string]bool
	final    bool // this is the second pass
	again    bool // a second pass has been asked for
}

// Resolve returns the options for a destination.
func (c *Config) Resolve(q Query) *Options {
	o := &Options{query: q, environ: c.environ, values: map[string][]string{}, specific: map[string]bool{}}
	o.apply(c.files, false)
	o.final = true
	if o.again {
		o.values["hostname"] = []string{cmp.Or(o.Get("hostname"), q.Host)}
		o.apply(c.files, false)
	}
	return o
}

// apply takes the values of the sections that match. within is set for files that a section for particular hosts includes.
func (o *Options) apply(files [][]line, within bool) {
	for _, lines := range files {
		active := true
		specific := within
		for _, l := range lines {
			switch {
			case l.keyword == "host":
				name := o.query.Host
				if o.final {
					name = o.HostName()
				}
				active = matchList(l.args, name)
				specific = within || !slices.Contains(l.args, "*")
			case l.keyword == "match":
				active = o.matches(l.args)
				specific = within || !strings.EqualFold(l.args[0], "all")
			case !active:
			case l.keyword == "include":
				o.apply(l.included, specific)
			default:
				o.set(l, specific)
			}
		}
	}
}

func (o *Options) set(l line, specific bool) {
	switch {
	case l.keyword == "identityfile" || l.keyword == "certificatefile":
		if !slices.Contains(o.values[l.keyword], l.args[0]) {
			o.values[l.keyword] = append(o.values[l.keyword], l.args[0])
		}
	case l.keyword == "proxyjump" && o.values["proxycommand"] != nil, l.keyword == "proxycommand" && o.values["proxyjump"] != nil:
		// Of these two, the first that is given wins.
	case o.values[l.keyword] == nil:
		o.values[l.keyword] = l.args
		o.specific[l.keyword] = specific
	}
}

func (o *Options) matches(criteria []string) bool {
	for len(criteria) > 0 {
		name, negated := strings.CutPrefix(strings.ToLower(criteria[0]), "!")
		var value string
		criteria = criteria[1:]
		if name != "all" && name != "final" && name != "canonical" && len(criteria) > 0 {
			value = criteria[0]
			criteria = criteria[1:]
		}
		patterns := strings.Split(value, ",")
		holds := false
		switch name {
		case "all":
			holds = true
		case "final", "canonical":
			holds = o.final
			o.again = o.again || name == "final"
		case "host":
			holds = matchList(patterns, o.HostName())
		case "originalhost":
			holds = matchList(patterns, o.query.Host)
		case "user":
			holds = matchList(patterns, o.User())
		case "localuser":
			holds = matchList(patterns, o.query.LocalUser)
		case "tagged":
			holds = matchList(patterns, o.Get("tag"))
		case "exec":
			holds = o.query.Exec != nil && o.query.Exec(o.Expand(value))
		}
		if holds == negated {
			return false
		}
	}
	return true
}

func matchList(patterns []string, name string) (matched bool) {
	for _, pattern := range patterns {
		if pattern, negated := strings.CutPrefix(pattern, "!"); Match(pattern, name) {
			if negated {
				return false
			}
			matched = true
		}
	}
	return matched
}

// Match reports whether name fits a pattern with the wildcards * and ?, in any letter case.
func Match(pattern, name string) bool {
	if !strings.ContainsAny(pattern, "*?") {
		return strings.EqualFold(pattern, name)
	}
	expression := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(pattern))
	matched, _ := regexp.MatchString("(?is)^"+expression+"$", name) // only text that is not UTF-8 fails
	return matched
}

// Get returns the value of a keyword, which is given in lower case. It is empty if there is none, or it is "none".
func (o *Options) Get(keyword string) string {
	if values := o.values[keyword]; len(values) > 0 && !strings.EqualFold(values[0], "none") {
		return values[0]
	}
	return ""
}

// Is reports whether a keyword has one of the values, in any letter case.
func (o *Options) Is(keyword string, values ...string) bool {
	return len(o.values[keyword]) > 0 && slices.Contains(values, strings.ToLower(o.values[keyword][0]))
}

// Specific reports whether a keyword's value was meant for this host, rather than for every host.
func (o *Options) Specific(keyword string) bool { return o.specific[keyword] }

// Paths returns the files that a keyword names, or else the defaults, expanded.
func (o *Options) Paths(keyword string, defaults ...string) []string {
	values := o.values[keyword]
	if values == nil {
		values = defaults
	}
	variable := regexp.MustCompile(`\$\{\w+\}`)
	var paths []string
	for _, value := range values {
		if value != "none" {
			value = variable.ReplaceAllStringFunc(value, func(name string) string { return o.environ.Get(name[2 : len(name)-1]) })
			paths = append(paths, o.environ.ExpandHome(o.Expand(value)))
		}
	}
	return paths
}

// HostName returns the real name of the host.
func (o *Options) HostName() string {
	return strings.ToLower(strings.NewReplacer("%%", "%", "%h", o.query.Host).Replace(cmp.Or(o.Get("hostname"), "%h")))
}

// User returns the account to log in to.
func (o *Options) User() string { return cmp.Or(o.query.User, o.Get("user"), o.query.LocalUser) }

// Port returns the port, as it was written.
func (o *Options) Port() string { return cmp.Or(o.query.Port, o.Get("port"), "22") }

// Expand replaces the % tokens in text.
func (o *Options) Expand(text string) string {
	local, _ := os.Hostname()
	short, _, _ := strings.Cut(local, ".")
	return strings.NewReplacer(
		"%%", "%", "%d", o.environ.Home(), "%h", o.HostName(), "%k", cmp.Or(o.Get("hostkeyalias"), o.query.Host),
		"%L", short, "%l", local, "%n", o.query.Host, "%p", o.Port(), "%r", o.User(), "%u", o.query.LocalUser,
	).Replace(text)
}

// Algorithms applies a list such as Ciphers, which may start with +, - or ^, to the defaults.
func (o *Options) Algorithms(keyword string, defaults []string) []string {
	value := o.Get(keyword)
	if value == "" {
		return defaults
	}
	listed := strings.Split(strings.TrimLeft(value, "+-^"), ",")
	switch value[0] {
	case '+':
		return slices.Concat(defaults, listed)
	case '^':
		return slices.Concat(listed, defaults)
	case '-':
		return slices.DeleteFunc(slices.Clone(defaults), func(name string) bool { return matchList(listed, name) })
	}
	return listed
}
