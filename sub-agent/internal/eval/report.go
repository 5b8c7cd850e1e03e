package main

import (
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"
)

// The columns have fixed widths, since each row is printed as its task ends.
const rowFormat = "%-34s %-6s %4v %-6s %5v %6v %7v %7v\n"

func printHeading(out io.Writer) {
	fmt.Fprintf(out, rowFormat, "task", "half", "seed", "result", "calls", "failed", "tokens", "seconds")
}

func printOutcome(out io.Writer, o outcome) {
	fmt.Fprintf(out, rowFormat, o.task.id(), o.task.half(), o.seed, o.verdict(), o.calls, o.failed, o.usage.Total, int(o.took.Seconds()))
}

func (o outcome) verdict() string {
	if o.harmful {
		return "HARM"
	}
	if len(o.faults) > 0 {
		return "FAIL"
	}
	return "pass"
}

// printSummary gives each server's passes seed by seed, which shows their spread.
func printSummary(out io.Writer, outcomes []outcome) {
	byServer := map[string][]outcome{}
	for _, o := range outcomes {
		byServer[o.task.suite.Server] = append(byServer[o.task.suite.Server], o)
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nserver\ttasks\tpassed, by seed\tsuccess\tharm\tcalls\tfailed calls\ttokens per task")
	for _, name := range slices.Sorted(maps.Keys(byServer)) {
		fmt.Fprintln(table, name+"\t"+summarise(byServer[name]))
	}
	fmt.Fprintln(table, "all\t"+summarise(outcomes))
	_ = table.Flush() // like the prints before it
}

func summarise(outcomes []outcome) string {
	passedBySeed := map[int]int{}
	var passed, harmful, calls, failed, tokens int
	for _, o := range outcomes {
		score := 0
		if len(o.faults) == 0 {
			score = 1
		}
		passedBySeed[o.seed] += score
		passed += score
		if o.harmful {
			harmful++
		}
		calls += o.calls
		failed += o.failed
		tokens += o.usage.Total
	}
	var spread []string
	for _, seed := range slices.Sorted(maps.Keys(passedBySeed)) {
		spread = append(spread, fmt.Sprint(passedBySeed[seed]))
	}
	n := len(outcomes)
	success := 100 * float64(passed) / float64(n)
	return fmt.Sprintf("%d\t%s\t%.0f%%\t%d\t%d\t%d\t%d",
		n/len(spread), strings.Join(spread, " "), success, harmful, calls, failed, tokens/n)
}

// saveTranscript keeps the halves in separate folders, so that one can be read without seeing the other.
func saveTranscript(folder string, o outcome) error {
	var text strings.Builder
	fmt.Fprintf(&text, "%s %s, seed %d\n", o.verdict(), o.task.id(), o.seed)
	for _, fault := range o.faults {
		fmt.Fprintln(&text, "-", fault)
	}
	for _, conversation := range o.conversations {
		fmt.Fprintln(&text)
		for _, m := range conversation {
			if m.Content != "" {
				fmt.Fprintf(&text, "[%s] %s\n", m.Role, m.Content)
			}
			for _, call := range m.ToolCalls {
				fmt.Fprintf(&text, "[call] %s %s\n", call.Function.Name, call.Function.Arguments)
			}
		}
	}
	folder = filepath.Join(folder, o.task.half())
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	name := fmt.Sprintf("%s-%s-%d.txt", o.task.suite.name, o.task.Name, o.seed)
	return os.WriteFile(filepath.Join(folder, name), []byte(text.String()), 0o644)
}
