package home

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/mcps/mcps/homeassistant/internal/ha"
	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/text/near"
)

// Send makes the call, once. What Home Assistant accepts but does not do is an error.
func (c *Call) Send(ctx context.Context) (ha.Outcome, error) {
	switch c.service.ID() {
	case "automation.trigger":
		return c.trigger(ctx)
	case "todo.add_item":
		return c.addItems(ctx)
	case "todo.update_item", "todo.remove_item":
		if err := c.nameItems(ctx); err != nil {
			return ha.Outcome{}, err
		}
	}
	return c.send(ctx)
}

func (c *Call) send(ctx context.Context) (ha.Outcome, error) {
	outcome, err := c.HA.Call(ctx, c.service, c.body())
	if err != nil {
		return outcome, c.explain(err)
	}
	if c.service.Targeted && c.unchecked != "" && len(outcome.Changed) == 0 && outcome.Response == nil {
		return outcome, fmt.Errorf("the call was accepted but changed nothing, which is also the answer to an unknown %s; "+
			"name entities from search_entities instead", c.unchecked)
	}
	return outcome, nil
}

// trigger reads the runs that it starts, since Home Assistant accepts the call however they end.
func (c *Call) trigger(ctx context.Context) (ha.Outcome, error) {
	if err := c.Load(ctx); err != nil {
		return ha.Outcome{}, err
	}
	outcome, err := c.send(ctx)
	if err != nil {
		return outcome, err
	}
	for _, id := range c.Entities() {
		var run ha.Run
		if item := c.state(id).Text("id"); item != "" {
			run, _ = c.HA.RunIn(ctx, item, outcome.Context) // the note below covers a failure
		}
		switch {
		case run.ID == "":
			c.Notes.Addf("%s was started, but whether it worked is not known: that needs an administrator's token and a kept trace.", id)
		case run.Error != "" || run.Execution == "error":
			return outcome, fmt.Errorf("%s was started, but ended in an error: %s; get_automation shows its steps", id, c.Failure(run.Error))
		case strings.HasPrefix(run.Execution, "failed"):
			return outcome, fmt.Errorf("%s did not run its actions (%s); get_automation shows why", id, run.Execution)
		case run.Execution != "finished":
			c.Notes.Addf("%s did not run to its end (%s).", id, cmp.Or(run.Execution, run.State))
		}
	}
	return outcome, nil
}

// Sets reports whether the call's data bears on an attribute, as position does on current_position.
func (c *Call) Sets(attribute string) bool {
	for key := range c.data {
		if strings.HasPrefix(key, strings.TrimSuffix(attribute, "_pct")) || strings.HasSuffix(attribute, "_"+key) {
			return true
		}
	}
	return false
}

// explain adds what the catalogue knows to a refusal, for which the REST API often gives no reason.
func (c *Call) explain(err error) error {
	e, ok := errors.AsType[*httpclient.Error](err)
	advice := strings.Join(append(c.faults(), fmt.Sprintf("The fields of %s are: %s", c.service.ID(), c.service.FieldNames())), ". ")
	refusal, refused := errors.AsType[*ha.CommandError](err)
	switch {
	case refused && refusal.Code == ha.InvalidFormat:
		return fmt.Errorf("the call was refused: %s. %s", c.Sentence(refusal.Message), advice)
	case refused:
		return fmt.Errorf("%s failed, perhaps part-way: %s", c.service.ID(), c.Sentence(refusal.Message))
	case ok && e.Status == http.StatusBadRequest:
		e.Advice = advice
	case ok && e.Status == http.StatusInternalServerError:
		e.Kind = httpclient.Rejected
		e.Advice = "The service failed, perhaps part-way or because the entity lacks that feature. " +
			"Home Assistant's log has the cause; check the state before you repeat the call"
	}
	return err
}

func (c *Call) faults() (faults []string) {
	fields := slices.Sorted(maps.Keys(c.service.Fields))
	body := c.body()
	for _, name := range fields {
		if _, given := body[name]; c.service.Fields[name].Required && !given {
			faults = append(faults, fmt.Sprintf("%q is required in data", name))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.data)) {
		field, known := c.service.Fields[name]
		switch want := field.Fault(c.data[name]); {
		case known && want != "":
			faults = append(faults, fmt.Sprintf("%q must be %s", name, want))
		case known, isIndirectTarget(name):
		case name == "target" || name == "data":
			faults = append(faults, fmt.Sprintf("data is flat, so move what is inside %q up a level", name))
		default:
			fault := fmt.Sprintf("%q is not a field", name)
			if meant := near.Names(name, fields, 1); len(meant) > 0 {
				fault += " (did you mean " + meant[0] + "?)"
			}
			faults = append(faults, fault)
		}
	}
	switch {
	case c.service.Targeted && !c.hasTarget():
		faults = append(faults, "Give entity_id or area")
	case !c.service.TakesEntities() && c.hasTarget():
		faults = append(faults, "This service takes no entity_id or area")
	}
	return faults
}
