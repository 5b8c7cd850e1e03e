package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/mcps/mcps/homeassistant/internal/ha"
	"github.com/mcps/mcps/homeassistant/internal/home"
	"github.com/mcps/mcps/internal/search/lookup"
)

// eventDays is how far ahead an event is looked for when no day is given.
const eventDays = 366

type eventArgs struct {
	Calendar string `json:"entity_id"        help:"The calendar" alias:"calendar"`
	Event    string `json:"event"            help:"Its title"    alias:"summary,title"`
	Day      string `json:"day,omitempty"    help:"Its present date"`
	Start    string `json:"start,omitempty"  help:"The new date or time"`
	End      string `json:"end,omitempty"    help:"Empty keeps its length"`
	Cancel   bool   `json:"cancel,omitempty" help:"Delete it"`
}

type formerEvent struct {
	Summary     string `json:"summary"`
	Start       string `json:"start"`
	End         string `json:"end"`
	Description string `json:"description,omitempty"`
	Location    string `json:"location,omitempty"`
}

type eventResult struct {
	Success bool         `json:"success"`
	Message string       `json:"message"`
	Former  *formerEvent `json:"former,omitempty"` // enough to create it again
	Note    string       `json:"note,omitempty"`
}

func (h *handlers) changeEvent(ctx context.Context, in eventArgs) (eventResult, error) {
	if in.Cancel == (in.Start != "" || in.End != "") {
		return eventResult{}, errors.New("nothing was done: give either cancel, or a new start or end")
	}
	v, err := h.newView(ctx)
	if err != nil {
		return eventResult{}, err
	}
	calendar, err := v.ToOverwrite(ctx, in.Calendar, "calendar")
	if err != nil {
		return eventResult{}, err
	}
	// Home Assistant has no services for this. Whoever denies the one that creates events does not want them changed either.
	for _, id := range []string{"calendar.create_event", "calendar.get_events"} {
		if v.Policy.Denies(id) {
			return eventResult{}, fmt.Errorf("nothing was done: %s is outside what %s permit", id, v.Policy.Settings())
		}
	}
	a, err := v.findEvent(ctx, calendar.ID, in)
	if err != nil {
		return eventResult{}, err
	}
	former := &formerEvent{a.Summary, v.moment(a.Start), v.moment(a.End), v.Sentence(a.Description), v.Sentence(a.Location)}
	if !v.Withholds(a.Description) {
		former.Description = home.WithoutToken(a.Description) // whole, since it may be the only copy
	}
	if a.RecurrenceID != "" {
		v.Notes.Add("The event repeats, and its other occurrences stay.")
	}
	result := eventResult{Former: former, Message: "Cancelled", Note: v.Notes.String()}
	if in.Cancel {
		err = h.HA.Cancel(ctx, calendar.ID, a)
	} else {
		result.Message, err = v.moveEvent(ctx, calendar.ID, a, in)
	}
	result.Success = err == nil
	return result, err
}

func (v *view) findEvent(ctx context.Context, calendar string, in eventArgs) (ha.Appointment, error) {
	from, err := time.ParseInLocation(time.DateOnly, withDate(cmp.Or(in.Day, "today"), v.Now()), v.Zone)
	if err != nil {
		return ha.Appointment{}, errors.New("day must be a date such as 2026-01-31, or tomorrow")
	}
	until := from.AddDate(0, 0, eventDays)
	if in.Day != "" {
		until = from.AddDate(0, 0, 1)
	}
	all, err := v.HA.Appointments(ctx, calendar, from, until)
	if err != nil {
		return ha.Appointment{}, err
	}
	least := lookup.Part
	if in.Cancel {
		least = lookup.Same
	}
	a, sentence, err := lookup.Kind[ha.Appointment]{
		Noun:  "event",
		Names: func(a ha.Appointment) []string { return []string{a.Summary} },
		Label: func(a ha.Appointment) string {
			return fmt.Sprintf("%q of %s", v.Sentence(a.Summary), v.moment(a.Start))
		},
	}.One(in.Event, all, least)
	if err != nil {
		return a, fmt.Errorf("%w (day picks the date to look at)", err)
	}
	if a.UID == "" {
		return a, fmt.Errorf("nothing was done: the events of %s cannot be changed from Home Assistant", calendar)
	}
	v.Notes.Add(sentence)
	return a, nil
}

func (v *view) moment(m ha.Moment) string {
	return cmp.Or(m.Date, m.DateTime.In(v.Zone).Format(time.RFC3339))
}

func (v *view) moveEvent(ctx context.Context, calendar string, a ha.Appointment, in eventArgs) (string, error) {
	layout := time.RFC3339
	if a.Start.Date != "" {
		layout = time.DateOnly
	}
	oldStart, startErr := time.ParseInLocation(layout, v.moment(a.Start), v.Zone)
	oldEnd, endErr := time.ParseInLocation(layout, v.moment(a.End), v.Zone)
	if err := errors.Join(startErr, endErr); err != nil {
		return "", err
	}
	start, err := v.movedTo("start", in.Start, oldStart)
	if err != nil {
		return "", err
	}
	end := start.Add(oldEnd.Sub(oldStart))
	if layout == time.DateOnly { // not every day has 24 hours
		end = start.AddDate(0, 0, int(math.Round(oldEnd.Sub(oldStart).Hours()/24)))
	}
	end, err = v.movedTo("end", in.End, end)
	if err != nil {
		return "", err
	}
	if strings.Contains(in.Start+in.End, ":") && layout == time.DateOnly {
		if in.End == "" {
			return "", errors.New("nothing was done: the event takes whole days, so a time of day needs end too")
		}
		layout = time.RFC3339
		end, _ = v.movedTo("end", in.End, start) // it has been read above
	}
	if !end.After(start) {
		return "", errors.New("nothing was done: end must be after start")
	}
	message := fmt.Sprintf("Moved; it is now from %s to %s", start.Format(layout), end.Format(layout))
	return message, v.HA.Move(ctx, calendar, a, start.Format(layout), end.Format(layout))
}

// movedTo reads a new time. A bare date keeps the old time of day, and a bare time of day the old date.
func (v *view) movedTo(name, text string, old time.Time) (time.Time, error) {
	old = old.In(v.Zone)
	text = withDate(text, v.Now())
	switch {
	case text == "":
		return old, nil
	case isDate(text):
		text += old.Format("T15:04:05")
	case !strings.Contains(text, "-"):
		text = old.Format("2006-01-02T") + text
	}
	moved, err := parseTime(name, text, old)
	if err != nil {
		return moved, fmt.Errorf("nothing was done: %s must be such as 2026-01-31T15:00, 15:00 or tomorrow", name)
	}
	return moved, nil
}
