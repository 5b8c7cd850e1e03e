package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/todo/internal/plan"
)

func board(ctx context.Context, c config, env serve.Env, p serve.Process) error {
	draw := drawColumns
	if slices.Equal(p.Args, []string{"--mermaid"}) {
		draw = drawMermaid
	} else if len(p.Args) > 0 {
		return errors.New("board takes only --mermaid")
	}
	list := c.open(env)
	defer list.Close()
	all, err := list.List(ctx, plan.Query{Limit: math.MaxInt})
	if err != nil {
		return err
	}
	var out bytes.Buffer
	draw(&out, cards(all.Items))
	_, err = out.WriteTo(p.Stdout)
	return err
}

// A card is an item with its place on the board.
type card struct {
	plan.Item
	column   string
	waitsFor []string
}

func cards(items []plan.Item) []card {
	done := map[string]bool{}
	for _, item := range items {
		done[item.ID] = item.Status == plan.Done
	}
	all := make([]card, len(items))
	for i, item := range items {
		waitsFor := slices.DeleteFunc(slices.Clone(item.DependsOn), func(id string) bool { return done[id] })
		column := item.Status
		if item.Status == plan.Pending {
			column = plan.Ready
			if len(waitsFor) > 0 {
				column = plan.Blocked
			}
		}
		all[i] = card{item, column, waitsFor}
	}
	return all
}

func drawColumns(out io.Writer, all []card) {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	defer w.Flush()
	for _, column := range []string{plan.Failed, plan.InProgress, plan.Ready, plan.Blocked, plan.Done} {
		in := slices.DeleteFunc(slices.Clone(all), func(c card) bool { return c.column != column })
		if column == plan.Failed && len(in) == 0 {
			continue
		}
		fmt.Fprintf(w, "%s (%d)\n", strings.ToUpper(strings.ReplaceAll(column, "_", " ")), len(in))
		for _, c := range in {
			fmt.Fprintf(w, "  %s\t%s\t%s\n", oneLine(c.ID), oneLine(c.Assignee), oneLine(c.Title+c.remarks()))
		}
	}
}

func (c card) remarks() (text string) {
	if c.Priority != 0 {
		text += fmt.Sprintf(" [priority %d]", c.Priority)
	}
	if len(c.waitsFor) > 0 {
		text += " [waits for " + strings.Join(c.waitsFor, ", ") + "]"
	}
	if c.LeaseEnds != nil {
		text += " [lease ends " + c.LeaseEnds.Format(time.RFC3339) + "]"
	}
	if c.Status == plan.Failed {
		text += " [reason: " + c.Result + "]"
	} else if c.Result != "" {
		text += " [result: " + c.Result + "]"
	}
	return text
}

// oneLine keeps an agent's text from moving a terminal's cursor.
func oneLine(s string) string {
	return strings.Join(strings.FieldsFunc(s, unicode.IsControl), " ")
}

// drawMermaid numbers the nodes, because an id may be any text, even a keyword.
func drawMermaid(w io.Writer, all []card) {
	fmt.Fprintln(w, "flowchart LR")
	nodes := map[string]int{}
	for i, c := range all {
		label := c.ID + ": " + c.Title
		if c.Assignee != "" {
			label += " (" + c.Assignee + ")"
		}
		nodes[c.ID] = i
		fmt.Fprintf(w, "  n%d[\"%s\"]:::%s\n", i, mermaidText(label), c.column)
	}
	for i, c := range all {
		for _, id := range c.DependsOn {
			if from, ok := nodes[id]; ok {
				fmt.Fprintf(w, "  n%d --> n%d\n", from, i)
			}
		}
	}
	fmt.Fprint(w, `  classDef in_progress fill:#fde68a,color:#000
  classDef ready fill:#bfdbfe,color:#000
  classDef blocked fill:#e5e7eb,color:#000
  classDef done fill:#bbf7d0,color:#000
  classDef failed fill:#fecaca,color:#000
`)
}

func mermaidText(s string) string {
	var b strings.Builder
	for _, r := range oneLine(s) {
		if strings.ContainsRune("\"#&<>`%$\\*_", r) {
			fmt.Fprintf(&b, "#%d;", r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
