package main

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/mcps/mcps/homeassistant/internal/ha"
	"github.com/mcps/mcps/homeassistant/internal/home"
	"github.com/mcps/mcps/homeassistant/internal/match"
	"github.com/mcps/mcps/internal/mcp/tool"
)

type serviceFilter struct {
	Domain string `json:"domain,omitempty" is:"commas" help:"Such as light"`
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

func (h *handlers) getServices(ctx context.Context, in servicesArgs) (serviceList[serviceName], error) {
	services, leftOut, err := h.selectServices(ctx, in.serviceFilter)
	rows := make([]serviceName, len(services))
	for i, s := range services {
		rows[i] = serviceName{s.Domain, s.Name}
	}
	rows, page := tool.Paginate(rows, in.PageArgs, h.room)
	return serviceList[serviceName]{Services: rows, Page: page, FilteredOut: leftOut}, err
}

func (h *handlers) searchServices(ctx context.Context, in searchServicesArgs) (serviceList[serviceDetail], error) {
	services, leftOut, err := h.selectServices(ctx, in.serviceFilter)
	if err != nil {
		return serviceList[serviceDetail]{}, err
	}
	descriptions := h.HA.Descriptions(ctx)
	for i, s := range services {
		services[i].Description = cmp.Or(s.Description, descriptions[s.ID()])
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

func (h *handlers) selectServices(ctx context.Context, f serviceFilter) (services []ha.Service, leftOut int, err error) {
	v, err := h.newView(ctx)
	if err != nil {
		return nil, 0, err
	}
	all, err := h.HA.Services(ctx, false)
	domains := tool.SplitCommas(strings.ToLower(f.Domain))
	services = slices.DeleteFunc(v.Usable(all), func(s ha.Service) bool { return !home.Passes(domains, s.Domain) })
	return services, len(all) - len(services), err
}
