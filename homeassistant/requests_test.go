package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

// readHome reads the first part of a file in testdata/requests.
func readHome(text string) (home homeSpec) {
	add := func(all *[]spec, s spec) {
		if s.ID != "" && !slices.ContainsFunc(*all, func(other spec) bool { return other.ID == s.ID }) {
			*all = append(*all, s)
		}
	}
	for line := range strings.SplitSeq(text, "\n") {
		parts := strings.Split(line, "|")
		area, floor, _ := strings.Cut(parts[2], "/")
		add(&home.Floors, spec{ID: floor, Name: floor})
		add(&home.Areas, spec{ID: area, Name: area, Floor: floor})
		add(&home.Entities, spec{ID: parts[0], Name: parts[1], State: "off", Area: area, Aliases: parts[3:]})
	}
	return home
}

// A request counts only if its device comes first and no other is said to fit equally.
func TestRequestsFindTheirDevice(t *testing.T) {
	const target = 0.97
	var right, asked [2]int // the tuning half, and the half that is set aside
	for _, language := range []string{"en", "de", "es"} {
		home, requests, _ := strings.Cut(servetest.Read(t, "testdata", "requests", language+".txt"), "\n\n")
		c := servetest.Start(t, server(), env(serveFake(t, readHome(home)).URL)...)
		for i, line := range strings.Split(strings.TrimSpace(requests), "\n") {
			request, want, _ := strings.Cut(line, "|")
			list := servetest.Get[entityList](c, "search_entities", object{"keyword": request, "limit": 2})
			half := i % 2
			asked[half]++
			if list.Count > 0 && list.Entities[0].ID == want && !strings.Contains(list.Note, "equally") {
				right[half]++
			} else if half == 0 {
				t.Logf("%q found %v. %s", request, list.Entities, list.Note)
			}
		}
	}
	for half, name := range []string{"tuning", "set aside"} {
		t.Logf("%s: %d of %d", name, right[half], asked[half])
		if float64(right[half]) < target*float64(asked[half]) {
			t.Errorf("the %s half is below %v", name, target)
		}
	}
}
