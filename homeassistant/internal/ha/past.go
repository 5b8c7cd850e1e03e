package ha

import (
	"context"
	"maps"
	"net/url"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/httpclient"
)

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// History returns the states of each entity in a period, oldest first.
func (c *Client) History(ctx context.Context, ids []string, start, end time.Time, attributes bool) (map[string][]State, error) {
	// Without end_time the period would end a day after its start.
	query := url.Values{"filter_entity_id": {strings.Join(ids, ",")}, "end_time": {stamp(end)}}
	if attributes {
		query.Set("significant_changes_only", "0")
	} else {
		maps.Copy(query, url.Values{"minimal_response": {""}, "no_attributes": {""}})
	}
	var lists [][]State
	err := c.get(ctx, httpclient.Request{Path: httpclient.At("/api/history/period/{}", stamp(start)), Query: query}, &lists)
	byID := map[string][]State{}
	for _, states := range lists {
		if len(states) > 0 {
			byID[states[0].ID] = states // only the first row has the id
		}
	}
	return byID, err
}

// An Hour is a row of long-term statistics. A measurement has Min, Max and Mean; a meter has State and Change.
type Hour struct {
	Start                         float64 // in milliseconds since 1970
	Min, Max, Mean, State, Change *float64
}

// Statistics are what Home Assistant keeps of a sensor for good.
type Statistics struct {
	Hours []Hour
	// Change is how far a meter went in the whole period, across any resets, to the nearest five minutes where those are still kept.
	Change *float64
}

// Statistics returns those of one sensor in a period.
func (c *Client) Statistics(ctx context.Context, id string, start, end time.Time) (Statistics, error) {
	var hours map[string][]Hour
	var whole struct{ Change *float64 }
	err := c.withSocket(ctx, func(s *socket) error {
		err := s.ask(ctx, "recorder/statistics_during_period", fields{
			"statistic_ids": []string{id},
			"start_time":    stamp(start),
			"end_time":      stamp(end),
			"period":        "hour",
			"types":         []string{"min", "max", "mean", "state", "change"},
		}, &hours)
		if err != nil {
			return err
		}
		return s.ask(ctx, "recorder/statistic_during_period", fields{
			"statistic_id": id,
			"fixed_period": fields{"start_time": stamp(start), "end_time": stamp(end)},
			"types":        []string{"change"},
		}, &whole)
	})
	return Statistics{hours[id], whole.Change}, err
}

// An Event is a line of the logbook. The fields named Cause describe what led to it, as far as that is known.
type Event struct {
	When    time.Time `json:"when"`
	ID      string    `json:"entity_id"`
	Name    string    `json:"name"`
	State   string    `json:"state"`
	Message string    `json:"message"`

	CauseUser    string `json:"context_user_id"`
	CauseEntity  string `json:"context_entity_id"`
	CauseState   string `json:"context_state"`
	CauseDomain  string `json:"context_domain"`
	CauseService string `json:"context_service"`
	CauseName    string `json:"context_name"`
	CauseMessage string `json:"context_message"`
}

// Logbook returns the events of some entities, or of all, oldest first.
func (c *Client) Logbook(ctx context.Context, ids []string, start, end time.Time) ([]Event, error) {
	query := url.Values{"end_time": {stamp(end)}}
	if len(ids) > 0 {
		query.Set("entity", strings.Join(ids, ","))
	}
	var events []Event
	err := c.get(ctx, httpclient.Request{Path: httpclient.At("/api/logbook/{}", stamp(start)), Query: query}, &events)
	return events, err
}
