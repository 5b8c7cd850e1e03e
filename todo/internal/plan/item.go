// Package plan is a shared list of work items with dependencies: the rules, and
// the file and the database that either can hold it.
package plan

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/store/field"
)

// The statuses of an item. Missing stands for a dependency that names no item, as in a file edited by hand.
const (
	Pending    = "pending"
	InProgress = "in_progress"
	Done       = "done"
	Missing    = "missing"
)

const (
	maxTitle        = 4000
	maxText         = 16000
	maxDependencies = 1000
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
	Result      string   `json:"result,omitempty"`
	// Claimed means that the assignee took the item, rather than being given it.
	Claimed      bool       `json:"claimed,omitempty"`
	LeaseSeconds float64    `json:"lease_seconds,omitempty"`
	LeaseEnds    *time.Time `json:"lease_expires_at,omitempty"`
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
	if i.Status != Pending && i.Status != InProgress && i.Status != Done {
		return fmt.Errorf("item %.200q has the status %.40q, which must be pending, in_progress or done", i.ID, i.Status)
	}
	return nil
}

func (i Item) checkNew() error {
	return cmp.Or(
		field.Required("id", i.ID, field.MaxName),
		field.Required("title", i.Title, maxTitle),
		field.Optional("assignee", i.Assignee, field.MaxName),
		field.Optional("description", i.Description, maxText),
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

// A Ref is an item as another item's dependency.
type Ref struct {
	ID     string `json:"id"`
	Title  string `json:"title"`
	Status string `json:"status"`
	Result string `json:"result,omitempty"`
}
