package home

import (
	"context"
	"fmt"
	"slices"

	"github.com/mcps/mcps/homeassistant/internal/ha"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/internal/text/near"
)

// Usable returns the services for which the policy leaves some use.
func (v *View) Usable(services []ha.Service) []ha.Service {
	visible := DomainsOf(v.Visible())
	all := DomainsOf(v.All)
	return slices.DeleteFunc(slices.Clone(services), func(s ha.Service) bool {
		acts := reach(s, all)
		hasTarget := slices.ContainsFunc(visible, func(d string) bool { return Passes(acts, d) })
		return !v.permitsService(s) || v.Policy.Active() && s.Targeted && !hasTarget
	})
}

// reach returns the domains that a service acts on, or none for any. domains are the home's.
func reach(s ha.Service, domains []string) []string {
	if _, field := s.Fields["entity_id"]; s.Targeted && len(s.TargetDomains) == 0 && !field && slices.Contains(domains, s.Domain) {
		return []string{s.Domain}
	}
	return s.TargetDomains
}

// Service looks a service up, and refuses one that the policy forbids.
func (v *View) Service(ctx context.Context, id string) (ha.Service, error) {
	var all []ha.Service
	for _, fresh := range []bool{false, true} { // a new script is a new service
		var err error
		all, err = v.HA.Services(ctx, fresh)
		if err != nil {
			return ha.Service{}, err
		}
		if i := slices.IndexFunc(all, func(s ha.Service) bool { return s.ID() == id }); i >= 0 {
			if !v.permitsService(all[i]) {
				return ha.Service{}, fmt.Errorf("the service %s is outside what %s permit", id, v.Policy.Settings())
			}
			return all[i], nil
		}
	}
	var known, siblings []string
	for _, s := range v.Usable(all) {
		known = append(known, s.ID())
		if s.Domain == ha.Domain(id) {
			siblings = append(siblings, s.ID())
		}
	}
	names := near.Names(id, known, suggestions)
	if len(names) == 0 {
		names = siblings[:min(len(siblings), 10)]
	}
	return ha.Service{}, fmt.Errorf("there is no service %q%s", clip.Abbreviate(id, 100), DidYouMean(names, "search_services"))
}
