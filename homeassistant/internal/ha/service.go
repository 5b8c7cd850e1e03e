package ha

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/httpclient"
)

// A Service is something that Home Assistant can be asked to do.
type Service struct {
	Domain, Name, Description string
	Fields                    map[string]Field
	Targeted                  bool     // it takes entities, areas, devices, floors and labels
	TargetDomains             []string // of the entities that it acts on, if it says
	Responds                  bool
	filters                   []any // an entity must pass one, if there are any
}

// ID is the service's full name, such as light.turn_on.
func (s Service) ID() string { return s.Domain + "." + s.Name }

// TakesEntities reports whether entity_id says what the service acts on.
func (s Service) TakesEntities() bool {
	_, field := s.Fields["entity_id"]
	return s.Targeted || field
}

// Suits reports whether an entity has the device class and the features that the service asks for.
// Home Assistant skips one that does not in an area, but fails the whole call if it is named.
func (s Service) Suits(e State) bool {
	has, _ := e.Attributes["supported_features"].(float64)
	supported := func(wanted any) bool {
		features, isNumber := wanted.(float64)
		return !isNumber || int64(has)&int64(features) == int64(features)
	}
	passes := func(allowed any, value string) bool {
		return allowed == nil || slices.Contains(Strings(allowed), value)
	}
	return len(s.filters) == 0 || slices.ContainsFunc(s.filters, func(item any) bool {
		filter, _ := item.(map[string]any)
		features := list(filter["supported_features"])
		return passes(filter["domain"], Domain(e.ID)) && passes(filter["device_class"], e.Text("device_class")) &&
			(len(features) == 0 || slices.ContainsFunc(features, supported))
	})
}

type serviceReply struct {
	Description string                `json:"description"`
	Fields      map[string]fieldReply `json:"fields"`
	Target      *struct {
		Entity any `json:"entity"`
	} `json:"target"`
	Response *struct{} `json:"response"`
}

// Services returns the catalogue in order of id: a recent copy, unless fresh is set.
func (c *Client) Services(ctx context.Context, fresh bool) ([]Service, error) {
	if services, ok := c.services.Get(""); ok && !fresh {
		return services, nil
	}
	var domains []struct {
		Domain   string                     `json:"domain"`
		Services map[string]json.RawMessage `json:"services"`
	}
	if err := c.get(ctx, httpclient.Request{Path: httpclient.At("/api/services")}, &domains); err != nil {
		return nil, err
	}
	var services []Service
	for _, d := range domains {
		for name, raw := range d.Services {
			// Custom integrations write their own descriptions. An odd value costs only itself.
			var reply serviceReply
			_ = json.Unmarshal(raw, &reply)
			s := Service{
				Domain:      d.Domain,
				Name:        name,
				Description: reply.Description,
				Fields:      flatten(reply.Fields),
				Responds:    reply.Response != nil,
			}
			if reply.Target != nil {
				s.Targeted = true
				s.TargetDomains = domainsOf(reply.Target.Entity)
				s.filters = list(reply.Target.Entity)
			}
			services = append(services, s)
		}
	}
	slices.SortFunc(services, func(a, b Service) int { return strings.Compare(a.ID(), b.ID()) })
	c.services.Put("", services)
	return services, nil
}

// domainsOf reads entity filters. One filter that names no domain lets every domain through.
func domainsOf(filters any) (domains []string) {
	for _, item := range list(filters) {
		filter, _ := item.(map[string]any)
		if filter["domain"] == nil {
			return nil
		}
		domains = append(domains, Strings(filter["domain"])...)
	}
	return domains
}

// An Outcome is what a call changed and answered.
type Outcome struct {
	Changed  []State `json:"changed_states"`
	Response any     `json:"service_response"`
}

// Call runs a service, once.
func (c *Client) Call(ctx context.Context, s Service, data map[string]any) (Outcome, error) {
	r := httpclient.Request{
		Method: http.MethodPost,
		Path:   httpclient.At("/api/services/{}/{}", s.Domain, s.Name),
		Body:   httpclient.JSONBody(data),
	}
	if s.Responds {
		r.Query = url.Values{"return_response": {"true"}}
	}
	var reply json.RawMessage
	if err := c.guarded(s.ID(), func() error { return c.web.JSON(ctx, r, &reply) }); err != nil {
		return Outcome{}, err
	}
	var outcome Outcome
	var into any = &outcome
	if bytes.HasPrefix(reply, []byte("[")) {
		into = &outcome.Changed
	}
	if json.Unmarshal(reply, into) != nil || outcome.Changed == nil {
		e := c.web.Unexpected("does not say what changed")
		e.Uncertain = true
		return Outcome{}, e
	}
	return outcome, nil
}
