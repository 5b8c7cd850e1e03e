package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/mcps/mcps/memory/internal/store"
	"github.com/mcps/mcps/memory/internal/when"
)

// The help gives no date as an example, because small models copy it into their calls.
type filterArgs struct {
	Tags   []string `json:"tags,omitempty" help:"Only notes with all these tags; do not guess any"`
	After  string   `json:"after,omitempty" alias:"since" help:"If the user names a time: saved since a date, or 3 days ago"`
	Before string   `json:"before,omitempty" help:"Likewise, saved before a date"`
}

// selection reads the filters. period says what the dates were taken to mean.
func (a filterArgs) selection(now time.Time) (sel store.Selection, period string, err error) {
	sel.Tags = a.Tags
	var bounds []string
	if strings.TrimSpace(a.After) != "" {
		sel.After, err = when.Start(a.After, now)
		if err != nil {
			return sel, "", fmt.Errorf(`"after": %w`, err)
		}
		bounds = append(bounds, "from "+sel.After.Format(time.RFC3339)+" on")
	}
	if strings.TrimSpace(a.Before) != "" {
		sel.Before, err = when.Start(a.Before, now)
		if err != nil {
			return sel, "", fmt.Errorf(`"before": %w`, err)
		}
		bounds = append(bounds, "before "+sel.Before.Format(time.RFC3339))
	}
	both := strings.Join(bounds, " and ")
	switch {
	case len(bounds) == 0:
		return sel, "", nil
	case len(bounds) == 2 && !sel.After.Before(sel.Before):
		return sel, "", fmt.Errorf(`no time is %s; "before" must be later than "after", so for one day give the next as "before"`, both)
	}
	return sel, "Only notes saved " + both + ".", nil
}
