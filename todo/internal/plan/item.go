// Package plan is a shared list of work items with dependencies: the rules, and
// the file and the database that either can hold it.
package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/store/field"
)

// The statuses of an item. Missing stands for a dependency that names no item, as in a file edited by hand.
const (
	Pending    = "pending"
	InProgress = "in_progress"
	Done       = "done"
	Failed     = "failed"
	Missing    = "missing"
)

const (
	maxTitle        = 4000
	maxText         = 16000
	maxDependencies = 1000
	// maxGivenUp is how many of the latest agents that gave an item up are remembered.
	maxGivenUp = 20
)

// An Item is one piece of work, as it is stored and shown.
type Item struct {
	ID          string   `json:"id"`
	Title       string   `json:"title"`
	Status      string   `json:"status"`
	Assignee    string   `json:"assignee"`
	DependsOn   []string `json:"depends_on,omitempty"`
	Description string   `json:"description,omitempty"`
	Priority    int      `json:"priority,omitempty"`
	// Result is what came of the work or, for a failed item, the reason.
	Result string `json:"result,omitempty"`
	// Claimed means that the assignee took the item, rather than being given it.
	Claimed      bool       `json:"claimed,omitempty"`
	LeaseSeconds float64    `json:"lease_seconds,omitempty"`
	LeaseEnds    *time.Time `json:"lease_expires_at,omitempty"`

	// Times are RFC 3339. An item that an earlier release made has none for what happened then.
	CreatedAt  string `json:"created_at,omitempty"`
	CreatedBy  string `json:"created_by,omitempty"`
	ClaimedAt  string `json:"claimed_at,omitempty"`
	ClaimedBy  string `json:"claimed_by,omitempty"`
	FinishedAt string `json:"finished_at,omitempty"`
	FinishedBy string `json:"finished_by,omitempty"`
	// LastFailure is the reason for which an item had failed when it was reopened.
	LastFailure string `json:"last_failure,omitempty"`
	// GivenUpBy names the agents that claimed the item and let it go. Others get it before them.
	GivenUpBy []string `json:"given_up_by,omitempty"`
}

// Key implements jsonfile.Record.
func (i Item) Key() string { return i.ID }

// Tidy takes a status as a person would type it into the file.
func (i *Item) Tidy() {
	i.Status = strings.Join(strings.Fields(strings.ToLower(strings.ReplaceAll(i.Status, "-", " "))), "_")
}

// Check implements jsonfile.Record.
func (i Item) Check() error {
	if i.ID == "" {
		return errors.New("an item has no id")
	}
	if !slices.Contains([]string{Pending, InProgress, Done, Failed}, i.Status) {
		return fmt.Errorf("item %.200q has the status %.40q, which must be pending, in_progress, done or failed", i.ID, i.Status)
	}
	return nil
}

func (i Item) checkNew() error {
	return cmp.Or(
		field.Required("id", i.ID, field.MaxName),
		field.Required("title", i.Title, maxTitle),
		field.Optional("assignee", i.Assignee, field.MaxName),
		field.Optional("description", i.Description, maxText),
		field.Optional("agent_name", i.CreatedBy, field.MaxName),
		i.checkDependencies(),
	)
}

func (i Item) checkDependencies() error {
	if len(i.DependsOn) > maxDependencies {
		return fmt.Errorf("an item can depend on at most %d others", maxDependencies)
	}
	return nil
}

// lease starts a lease of so many seconds, or ends it, given 0.
func (i *Item) lease(now time.Time, seconds float64) {
	i.LeaseSeconds = seconds
	i.LeaseEnds = nil
	if seconds > 0 {
		i.LeaseEnds = new(now.Add(time.Duration(seconds * float64(time.Second))).UTC().Truncate(time.Millisecond))
	}
}

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// move changes the status, and records when and by whom.
func (i *Item) move(status, agent string, now time.Time) {
	if status == i.Status {
		return
	}
	if i.Status == Failed {
		// The reason must not pass for the result of the next attempt.
		i.LastFailure = i.Result
		i.Result = ""
	}
	i.Status = status
	i.FinishedAt = ""
	i.FinishedBy = ""
	switch status {
	case InProgress:
		i.ClaimedAt = stamp(now)
		i.ClaimedBy = cmp.Or(i.Assignee, agent)
	case Done, Failed:
		i.FinishedAt = stamp(now)
		i.FinishedBy = agent
	}
}

// release ends a claim.
func (i *Item) release() {
	i.forgive(i.Assignee)
	i.GivenUpBy = append(i.GivenUpBy, i.Assignee)
	i.GivenUpBy = i.GivenUpBy[max(0, len(i.GivenUpBy)-maxGivenUp):]
	i.Assignee = ""
	i.Claimed = false
}

// forgive takes an agent out of GivenUpBy. It copies the list, which the file store keeps for its next reading.
func (i *Item) forgive(agent string) {
	i.GivenUpBy = slices.DeleteFunc(slices.Clone(i.GivenUpBy), func(name string) bool { return name == agent })
}

func (i Item) ref() Ref { return Ref{i.ID, i.Title, i.Status, i.Result} }

// A Ref is an item as another item's dependency.
type Ref struct {
	ID     string `json:"id"`
	Title  string `json:"title"`
	Status string `json:"status"`
	Result string `json:"result,omitempty"`
}
