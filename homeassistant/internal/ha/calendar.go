package ha

import (
	"context"
	"maps"
	"net/url"
	"time"

	"github.com/mcps/mcps/internal/httpclient"
)

// An Appointment is an event of a calendar, or one occurrence of an event that repeats.
type Appointment struct {
	UID          string `json:"uid"`
	RecurrenceID string `json:"recurrence_id"`
	Summary      string `json:"summary"`
	Description  string `json:"description"`
	Location     string `json:"location"`
	Start, End   Moment
}

// A Moment has a Date if its event takes whole days, and otherwise a DateTime.
type Moment struct {
	Date     string
	DateTime time.Time
}

// Appointments returns those of a calendar in a period.
func (c *Client) Appointments(ctx context.Context, calendar string, start, end time.Time) ([]Appointment, error) {
	var appointments []Appointment
	query := url.Values{"start": {stamp(start)}, "end": {stamp(end)}}
	err := c.get(ctx, httpclient.Request{Path: httpclient.At("/api/calendars/{}", calendar), Query: query}, &appointments)
	return appointments, err
}

func (a Appointment) address(calendar string) fields {
	address := fields{"entity_id": calendar, "uid": a.UID}
	if a.RecurrenceID != "" {
		address["recurrence_id"] = a.RecurrenceID // without it, the whole series is meant
	}
	return address
}

// Cancel deletes an appointment.
func (c *Client) Cancel(ctx context.Context, calendar string, a Appointment) error {
	return c.ask(ctx, "calendar/event/delete", a.address(calendar), new(any))
}

// Move gives an appointment another start and end, each a date or a time.
func (c *Client) Move(ctx context.Context, calendar string, a Appointment, start, end string) error {
	// The event is replaced whole, so what stays must be sent again.
	event := fields{"dtstart": start, "dtend": end, "summary": a.Summary, "description": a.Description, "location": a.Location}
	maps.DeleteFunc(event, func(key string, value any) bool { return value == "" && key != "summary" })
	request := a.address(calendar)
	request["event"] = event
	return c.ask(ctx, "calendar/event/update", request, new(any))
}
