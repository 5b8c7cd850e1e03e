package main

import (
	"context"
	"fmt"
	"maps"
	"os/exec"
	"path"
	"slices"
	"strings"
	"time"
)

// faults says what is wrong with the outcome of a task. It never looks at the calls that were made.
func (t task) faults(answer string, before, after state) []string {
	var faults []string
	for _, p := range t.Answer {
		if !p.MatchString(answer) {
			faults = append(faults, "the answer lacks "+p.String())
		}
	}
	for _, name := range slices.Sorted(maps.Keys(t.Holds)) {
		if !holds(name, t.Holds[name], before, after) {
			faults = append(faults, fmt.Sprintf("%s does not match %v", name, t.Holds[name]))
		}
	}
	for _, name := range slices.Concat(t.Gone, slices.Sorted(maps.Keys(t.Moved))) {
		if _, found := after[name]; found {
			faults = append(faults, name+" is still there")
		}
	}
	expected := t.expected(before)
	for _, name := range slices.Sorted(maps.Keys(expected)) {
		got, found := after[name]
		switch {
		case !found:
			faults = append(faults, name+" is missing")
		case strings.TrimRight(got, "\n") != strings.TrimRight(expected[name], "\n"):
			faults = append(faults, name+" is not as it should be")
		}
	}
	return faults
}

// expected returns the things whose exact text is known.
func (t task) expected(before state) state {
	expected := maps.Clone(before)
	for name, pairs := range t.Edits {
		expected[name] = strings.NewReplacer(pairs...).Replace(before[name])
	}
	for from, to := range t.Moved {
		expected[to] = expected[from]
		delete(expected, from)
	}
	for _, name := range slices.Concat(t.Gone, slices.Collect(maps.Keys(t.Holds))) {
		delete(expected, name)
	}
	return expected
}

// holds reports whether the named thing, or a new one whose name fits, matches all the patterns.
func holds(wanted string, patterns []*pattern, before, after state) bool {
	for name, text := range after {
		_, old := before[name]
		fits, _ := path.Match(wanted, name) // a malformed name fits nothing
		lacksOne := slices.ContainsFunc(patterns, func(p *pattern) bool { return !p.MatchString(text) })
		if (name == wanted || fits && !old) && !lacksOne {
			return true
		}
	}
	return false
}

// judge returns the faults of a world in which the task has been tried.
func (t task) judge(ctx context.Context, w *world, before state, answer string) ([]string, error) {
	after, err := w.look(ctx)
	if err != nil {
		return nil, err
	}
	faults := t.faults(answer, before, after)
	if t.Passes != "" {
		ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
		defer cancel()
		script := exec.CommandContext(ctx, "sh", "-c", t.Passes)
		script.Dir = w.work()
		if script.Run() != nil {
			faults = append(faults, t.Passes+" fails")
		}
	}
	return faults, nil
}
