// Package access decides which entities and services HA_ALLOW, HA_DENY and HA_EXPOSED_ONLY leave to a model.
package access

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// A Pattern matches ids such as lock.front_door. * stands for any text and ? for one character.
type Pattern string

// UnmarshalText refuses a pattern that could match no id, since a typing mistake
// in HA_DENY would otherwise protect nothing. A bare name is a whole domain.
func (p *Pattern) UnmarshalText(text []byte) error {
	s := strings.ToLower(string(text))
	if !strings.ContainsAny(s, ".*") {
		s += ".*"
	}
	if strings.Trim(s, "abcdefghijklmnopqrstuvwxyz0123456789_.*?") != "" || strings.Count(s, ".") > 1 || strings.Trim(s, ".") != s {
		return fmt.Errorf("%q is not a pattern such as lock.* or light.kitchen_*; separate patterns with commas", text)
	}
	*p = Pattern(s)
	return nil
}

// Matches reports whether a lower-case id fits the pattern.
func (p Pattern) Matches(id string) bool {
	ok, _ := path.Match(string(p), id) // UnmarshalText lets no malformed pattern through
	return ok
}

// A Policy is the user's limits. The zero value permits everything.
type Policy struct {
	Allow, Deny []Pattern
	ExposedOnly bool
	Exposed     map[string]bool // until this is filled in, ExposedOnly permits no entity
}

// Active reports whether there is any limit.
func (p Policy) Active() bool { return len(p.Allow)+len(p.Deny) > 0 || p.ExposedOnly }

// Settings names the limits, for a message that goes on with a plural verb.
func (p Policy) Settings() string {
	if p.ExposedOnly {
		return "HA_EXPOSED_ONLY, HA_ALLOW and HA_DENY"
	}
	return "HA_ALLOW and HA_DENY"
}

// Permits reports whether an entity is allowed, not denied and, if need be, exposed.
func (p Policy) Permits(id string) bool {
	return !p.Denies(id) && (len(p.Allow) == 0 || p.Lists(id)) && (!p.ExposedOnly || p.Exposed[id])
}

// PermitsService is Permits for a service that takes no entities. Such a service cannot be exposed, so Allow has to list it.
func (p Policy) PermitsService(id string) bool { return p.Permits(id) || p.Lists(id) && !p.Denies(id) }

// Denies reports whether a pattern of Deny matches id.
func (p Policy) Denies(id string) bool { return matchAny(p.Deny, id) }

// Lists reports whether a pattern of Allow matches id.
func (p Policy) Lists(id string) bool { return matchAny(p.Allow, id) }

func matchAny(patterns []Pattern, id string) bool {
	return slices.ContainsFunc(patterns, func(p Pattern) bool { return p.Matches(id) })
}

// Mentions returns everything in text that could be an entity id: each pair of
// words around a dot, in lower case, as Home Assistant would read it.
func Mentions(text string) (ids []string) {
	outside := func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '_' && r != '.' }
	for run := range strings.FieldsFuncSeq(strings.ToLower(text), outside) {
		parts := strings.Split(run, ".")
		for i := 1; i < len(parts); i++ {
			ids = append(ids, parts[i-1]+"."+parts[i])
		}
	}
	return ids
}
