package servetest

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/mcps/mcps/internal/mcp/tool"
)

// Values lists values by the name of an argument.
type Values = map[string][]any

// Samples steer a soak's arguments.
type Samples struct {
	// Likely are values that get past validation. Odd ones are sent too.
	Likely Values
	// Only lists all that an argument is ever given: for commands, addresses and waiting times.
	Only Values
}

// A generator makes arguments from schemas, and reuses the ids that it sees in replies.
type generator struct {
	Samples
	tools     []tool.Tool
	successes atomic.Int64

	mu  sync.Mutex
	ids []any
}

// oddTexts never names a place outside the working folder.
func oddTexts() []any {
	return []any{
		"a",
		"b",
		"a/b.txt",
		"two words",
		"",
		" ",
		"-x",
		"0",
		"null",
		"Grüße 日本語 😀",
		"line\r\nline\n",
		"\x00\x1b[31m",
		`"'\`,
		"<b>&amp;%zz?#",
		"**",
		"([{",
		"%s%n",
		"'; --",
		"{}",
		"[1]",
		strings.Repeat("long ", 4000),
	}
}

func oddNumbers() []any {
	return []any{0, 1, 1, 2, 3, 10, 100, -1, 0.5, "2", 1e9, math.MaxInt64, math.MinInt64}
}

func pick(random *rand.Rand, values []any) any { return values[random.IntN(len(values))] }

func (g *generator) arguments(random *rand.Rand, name string) Args {
	input := g.tools[slices.IndexFunc(g.tools, func(t tool.Tool) bool { return t.Name == name })].Input
	args := g.object(random, input)
	if random.IntN(25) == 0 {
		args["unheard_of"] = true
	}
	return args
}

func (g *generator) object(random *rand.Rand, s *tool.Schema) Args {
	object := Args{}
	for _, p := range s.Properties {
		switch only, likely := g.Only[p.Name], g.Likely[p.Name]; {
		case only != nil:
			object[p.Name] = pick(random, only)
		case random.IntN(40) == 0:
			object[p.Name] = pick(random, []any{nil, true, 7, "x", []any{nil}, Args{"k": []any{}}})
		case likely != nil && random.IntN(4) > 0:
			object[p.Name] = pick(random, likely)
		case p.Required || random.IntN(3) == 0:
			object[p.Name] = g.value(random, p, p.Name)
		}
	}
	return object
}

func (g *generator) value(random *rand.Rand, s *tool.Schema, name string) any {
	switch {
	case len(s.Enum) > 0:
		return s.Enum[random.IntN(len(s.Enum))]
	case s.FreeForm:
		return Args{"KEY": pick(random, oddTexts())}
	case s.Type == "object":
		return g.object(random, s)
	case s.Type == "array":
		list := make([]any, random.IntN(4))
		for i := range list {
			list[i] = g.value(random, s.Items, name)
		}
		return list
	case s.Type == "boolean":
		return random.IntN(2) == 0
	case s.Type != "string":
		return pick(random, oddNumbers())
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if isID(name) && len(g.ids) > 0 && random.IntN(4) > 0 {
		return pick(random, g.ids)
	}
	return pick(random, oddTexts())
}

func isID(name string) bool { return name == "id" || strings.HasSuffix(name, "_id") }

// learn notes a success, and the latest ids in it.
func (g *generator) learn(result any) {
	g.successes.Add(1)
	g.mu.Lock()
	defer g.mu.Unlock()
	g.collect("", result)
	g.ids = g.ids[max(0, len(g.ids)-20):]
}

func (g *generator) collect(name string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for key, inner := range value {
			g.collect(key, inner)
		}
	case []any:
		for _, inner := range value {
			g.collect(name, inner)
		}
	case string, json.Number:
		if isID(name) {
			g.ids = append(g.ids, value)
		}
	}
}
