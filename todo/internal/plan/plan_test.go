package plan

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func task(id string, dependsOn ...string) Item { return Item{ID: id, Title: id, DependsOn: dependsOn} }

func planOf(t *testing.T, items ...Item) *Plan {
	t.Helper()
	p := InFile(filepath.Join(t.TempDir(), "todos.json"))
	servetest.Must(t, p.Add(t.Context(), "lead", items))
	return p
}

func listed(t *testing.T, p *Plan, status string) []string {
	t.Helper()
	l, err := p.List(t.Context(), Query{Status: status, Limit: 100})
	servetest.Must(t, err)
	return idsOf(l.Items)
}

func claim(t *testing.T, p *Plan, agent string, lease float64) string {
	t.Helper()
	c, err := p.Claim(t.Context(), agent, lease, 0)
	servetest.Must(t, err)
	if c.Item == nil {
		return ""
	}
	return c.Item.ID
}

func refused(t *testing.T, err error, want string) {
	t.Helper()
	servetest.Contains(t, fmt.Sprint(err), want)
}

func TestAddTakesAllOrNone(t *testing.T) {
	p := planOf(t, task("a"))
	for want, items := range map[string][]Item{
		"already exists":    {task("b"), task("a")},
		"given twice":       {task("b"), task("b")},
		"does not exist":    {task("b"), task("c", "gone")},
		"b -> c -> b":       {task("b", "c"), task("c", "b")},
		"must not be empty": {task("b"), {ID: "c"}},
	} {
		refused(t, p.Add(t.Context(), "lead", items), want)
	}
	servetest.Equal(t, listed(t, p, ""), []string{"a"})
}

func TestAnItemIsBlockedUntilItsDependenciesAreDone(t *testing.T) {
	p := planOf(t, task("c", "b"), task("b", "a"), task("a"))
	servetest.Equal(t, listed(t, p, Blocked), []string{"c", "b"})
	refused(t, p.SetStatus(t.Context(), Report{ID: "b", Status: Done, Admin: true}), "a (pending)")
	refused(t, p.Remove(t.Context(), "a"), "depend on it: b")

	servetest.Must(t, p.SetStatus(t.Context(), Report{ID: "a", Status: Done, Result: "42", Admin: true}))
	servetest.Equal(t, listed(t, p, Ready), []string{"b"})
	direct, all, err := p.Dependencies(t.Context(), "c", true)
	servetest.Must(t, err)
	servetest.Equal(t, direct, []Ref{{ID: "b", Title: "b", Status: Pending}})
	servetest.Equal(t, all, []Ref{direct[0], {ID: "a", Title: "a", Status: Done, Result: "42"}})
}

func TestClaimsGoByPriorityThenAgeAndRespectAssignees(t *testing.T) {
	p := planOf(t, task("old"), task("new"), Item{ID: "urgent", Title: "u", Priority: 1},
		Item{ID: "bob's", Title: "b", Priority: 2, Assignee: "bob"})
	for _, want := range []string{"urgent", "old", "new", ""} {
		servetest.Equal(t, claim(t, p, "ann", 0), want)
	}
	refused(t, p.SetStatus(t.Context(), Report{ID: "old", Status: Done, Agent: "bob"}), `assigned to "ann"`)

	// Giving up frees what was claimed, but not what was assigned.
	servetest.Equal(t, claim(t, p, "bob", 0), "bob's")
	servetest.Must(t, p.SetStatus(t.Context(), Report{ID: "bob's", Status: Pending, Agent: "bob"}))
	servetest.Must(t, p.SetStatus(t.Context(), Report{ID: "old", Status: Pending, Agent: "ann"}))
	servetest.Equal(t, claim(t, p, "cy", 0), "old")
	servetest.Equal(t, claim(t, p, "cy", 0), "")
}

func TestALeaseEndsUnlessItIsRenewed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := planOf(t, task("a"))
		servetest.Equal(t, claim(t, p, "ann", 10), "a")
		time.Sleep(9 * time.Second)
		servetest.Must(t, p.SetStatus(t.Context(), Report{ID: "a", Status: InProgress, Agent: "ann"}))
		renewed := time.Now()

		c, err := p.Claim(t.Context(), "bob", 0, time.Minute)
		servetest.Must(t, err)
		servetest.Equal(t, c.Item.Assignee, "bob")
		servetest.Equal(t, time.Since(renewed), 10*time.Second)
	})
}

func TestRemoveSaysThatItNamesOnlySomeDependents(t *testing.T) {
	items := []Item{task("base")}
	for i := range shownDependents + 5 {
		items = append(items, task(fmt.Sprint(i), "base"))
	}
	refused(t, planOf(t, items...).Remove(t.Context(), "base"), "19, and more")
}

func TestDependRefusesExactlyTheCycles(t *testing.T) {
	id := rapid.SampledFrom([]string{"a", "b", "c", "d"})
	servetest.Property(t, func(r *rapid.T) {
		p := planOf(t, task("a"), task("b"), task("c"), task("d"))
		needs := map[string][]string{}
		var leadsTo func(from, to string) bool
		leadsTo = func(from, to string) bool {
			return from == to || slices.ContainsFunc(needs[from], func(next string) bool { return leadsTo(next, to) })
		}
		for range 6 {
			item, needed := id.Draw(r, "item"), id.Draw(r, "needed")
			err := p.Depend(t.Context(), item, needed)
			if (err != nil) != leadsTo(needed, item) {
				r.Fatalf("%s on %s, given %v: %v", item, needed, needs, err)
			}
			if err == nil {
				needs[item] = append(needs[item], needed)
			}
		}
	})
}

func TestAWaitingAgentGetsWhatAnotherGaveUpAndAskedForAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := planOf(t, task("a"))
		servetest.Equal(t, claim(t, p, "ann", 0), "a")
		waited := make(chan Claim)
		go func() {
			c, _ := p.Claim(t.Context(), "bob", 0, time.Minute)
			waited <- c
		}()
		synctest.Wait()
		servetest.Must(t, p.SetStatus(t.Context(), Report{ID: "a", Status: Pending, Agent: "ann"}))
		servetest.Equal(t, claim(t, p, "ann", 0), "")
		servetest.Equal(t, (<-waited).Item.GivenUpBy, []string{"ann"})
	})
}
