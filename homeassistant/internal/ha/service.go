package ha

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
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

// Descriptions returns what each service does, by its id, or nothing if Home Assistant cannot say. The catalogue lacks them.
func (c *Client) Descriptions(ctx context.Context) map[string]string {
	if descriptions, ok := c.descriptions.Get(""); ok {
		return descriptions
	}
	var reply struct{ Resources map[string]string }
	if c.ask(ctx, "frontend/get_translations", fields{"language": "en", "category": "services"}, &reply) != nil {
		return nil
	}
	descriptions := map[string]string{}
	for key, text := range reply.Resources {
		// A key is like component.light.services.turn_on.description.
		if parts := strings.Split(key, "."); len(parts) == 5 && parts[4] == "description" {
			descriptions[parts[1]+"."+parts[3]] = text
		}
	}
	c.descriptions.Put("", descriptions)
	return descriptions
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
	Context  string  `json:"-"` // the id that all its effects share, if known
}

// Call runs a service, once. It prefers the WebSocket API, which alone gives the reason for a refusal.
func (c *Client) Call(ctx context.Context, s Service, data map[string]any) (outcome Outcome, err error) {
	sent := false
	err = c.withSocket(ctx, func(connection *socket) error {
		if err := connection.ask(ctx, "subscribe_events", fields{"event_type": "state_changed"}, new(any)); err != nil {
			return err
		}
		sent = true
		outcome, err = connection.call(ctx, s, data)
		return err
	})
	if !sent && ctx.Err() == nil {
		return c.post(ctx, s, data)
	}
	if e, ok := errors.AsType[*httpclient.Error](err); ok {
		e.Uncertain = true
	}
	return outcome, err
}

type origin struct{ ID string }

// call needs a subscription to the changes of state, among which it finds its own.
func (s *socket) call(ctx context.Context, service Service, data map[string]any) (Outcome, error) {
	changes := map[origin][]State{}
	s.onEvent = func(raw json.RawMessage) {
		var event struct {
			Context origin
			Data    struct {
				New *State `json:"new_state"`
			}
		}
		if json.Unmarshal(raw, &event) == nil && event.Data.New != nil {
			changes[event.Context] = append(changes[event.Context], *event.Data.New)
		}
	}
	var reply struct {
		Context  origin
		Response any
	}
	request := fields{"domain": service.Domain, "service": service.Name, "service_data": data, "return_response": service.Responds}
	err := s.ask(ctx, "call_service", request, &reply)
	return Outcome{changes[reply.Context], reply.Response, reply.Context.ID}, err
}

func (c *Client) post(ctx context.Context, s Service, data map[string]any) (Outcome, error) {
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
