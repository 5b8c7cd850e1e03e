package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcps/mcps/homeassistant/internal/ha"
	"github.com/mcps/mcps/homeassistant/internal/match"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/internal/text/near"
)

type serviceFilter struct {
	Domain string `json:"domain,omitempty" is:"commas" help:"Only this domain, such as light"`
}

type servicesArgs struct {
	serviceFilter
	tool.PageArgs
}

type searchServicesArgs struct {
	keywordArgs
	serviceFilter
}

type serviceName struct {
	Domain string `json:"domain"`
	Name   string `json:"name"`
}

type serviceDetail struct {
	serviceName
	Description string              `json:"description,omitempty"`
	Target      string              `json:"target,omitempty"`
	Responds    bool                `json:"responds,omitempty"`
	Fields      map[string]ha.Field `json:"fields"`
}

type serviceList[Row any] struct {
	Services []Row `json:"services"`
	tool.Page
	FilteredOut int    `json:"filtered_out,omitempty"`
	Note        string `json:"note,omitempty"`
}

func (h *home) getServices(ctx context.Context, in servicesArgs) (serviceList[serviceName], error) {
	services, leftOut, err := h.selectServices(ctx, in.serviceFilter)
	rows := make([]serviceName, len(services))
	for i, s := range services {
		rows[i] = serviceName{s.Domain, s.Name}
	}
	rows, page := tool.Paginate(rows, in.PageArgs, h.room)
	return serviceList[serviceName]{Services: rows, Page: page, FilteredOut: leftOut}, err
}

func (h *home) searchServices(ctx context.Context, in searchServicesArgs) (serviceList[serviceDetail], error) {
	services, leftOut, err := h.selectServices(ctx, in.serviceFilter)
	if err != nil {
		return serviceList[serviceDetail]{}, err
	}
	result := match.Search(in.Keyword, services, serviceItem)
	found := result.Found
	rows := make([]serviceDetail, len(found))
	for i, s := range found {
		rows[i] = serviceDetail{
			serviceName: serviceName{s.Domain, s.Name},
			Description: s.Description,
			Responds:    s.Responds,
			Fields:      s.Fields,
		}
		if s.Targeted {
			rows[i].Target = cmp.Or(strings.Join(s.TargetDomains, " or "), "any") + " entities, or an area"
		}
	}
	rows, page := tool.Paginate(rows, in.page(), h.room)
	return serviceList[serviceDetail]{rows, page, leftOut, matchNote(result)}, nil
}

func serviceItem(s ha.Service) match.Item {
	fields := strings.Join(slices.Sorted(maps.Keys(s.Fields)), " ")
	return match.Item{Names: []string{s.Name}, Kind: s.Domain, Details: s.Description + " " + fields, ID: s.ID()}
}

func (h *home) selectServices(ctx context.Context, f serviceFilter) (services []ha.Service, leftOut int, err error) {
	v, err := h.newView(ctx)
	if err != nil {
		return nil, 0, err
	}
	all, err := h.ha.Services(ctx, false)
	domains := tool.SplitCommas(strings.ToLower(f.Domain))
	services = slices.DeleteFunc(v.usable(all), func(s ha.Service) bool { return !passes(domains, s.Domain) })
	return services, len(all) - len(services), err
}

// usable returns the services for which the policy leaves some use.
func (v *view) usable(services []ha.Service) []ha.Service {
	visible := domainsOf(v.visible())
	all := domainsOf(v.all)
	return slices.DeleteFunc(slices.Clone(services), func(s ha.Service) bool {
		acts := reach(s, all)
		hasTarget := slices.ContainsFunc(visible, func(d string) bool { return passes(acts, d) })
		return !v.permitsService(s) || v.policy.Active() && s.Targeted && !hasTarget
	})
}

// reach returns the domains that a service acts on, or none for any. domains are the home's.
func reach(s ha.Service, domains []string) []string {
	if _, field := s.Fields["entity_id"]; s.Targeted && len(s.TargetDomains) == 0 && !field && slices.Contains(domains, s.Domain) {
		return []string{s.Domain}
	}
	return s.TargetDomains
}

// service looks a service up, and refuses one that the policy forbids.
func (v *view) service(ctx context.Context, id string) (ha.Service, error) {
	var all []ha.Service
	for _, fresh := range []bool{false, true} { // a new script is a new service
		var err error
		all, err = v.ha.Services(ctx, fresh)
		if err != nil {
			return ha.Service{}, err
		}
		if i := slices.IndexFunc(all, func(s ha.Service) bool { return s.ID() == id }); i >= 0 {
			if !v.permitsService(all[i]) {
				return ha.Service{}, fmt.Errorf("the service %s is outside what %s permit", id, v.policy.Settings())
			}
			return all[i], nil
		}
	}
	var known, siblings []string
	for _, s := range v.usable(all) {
		known = append(known, s.ID())
		if s.Domain == ha.Domain(id) {
			siblings = append(siblings, s.ID())
		}
	}
	names := near.Names(id, known, suggestions)
	if len(names) == 0 {
		names = siblings[:min(len(siblings), 10)]
	}
	return ha.Service{}, fmt.Errorf("there is no service %q%s", clip.Abbreviate(id, 100), didYouMean(names, "search_services"))
}
