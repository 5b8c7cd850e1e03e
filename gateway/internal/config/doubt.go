package config

import (
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	proxyconfig "github.com/mcps/mcps/internal/proxy/config"
	"github.com/mcps/mcps/internal/text/bom"
	"github.com/mcps/mcps/internal/text/configfile"
	"github.com/mcps/mcps/internal/text/near"
)

// A Doubt is what must stop while the file has a mistake. The file in effect stays so, but the
// edit that failed may have been meant to take a right away, and must not leave that right open.
type Doubt struct {
	All           bool
	Servers, Keys []string
}

// IsNone reports whether everything can go on.
func (d Doubt) IsNone() bool { return !d.All && len(d.Servers)+len(d.Keys) == 0 }

// DoubtOver compares the file in effect with content that could not be put into effect.
func (f *File) DoubtOver(content []byte) (d Doubt) {
	before, _ := configfile.Parse("", f.Content)
	after, err := configfile.Parse("", content)
	if err != nil || before == nil {
		return Doubt{All: changesLimitLines(string(bom.Decode(f.Content)), string(bom.Decode(content)))}
	}
	old := f.limitsIn(before)
	for place, limits := range f.limitsIn(after) {
		switch {
		case limits == old[place]:
		case place.key != "":
			d.Keys = append(d.Keys, place.key)
		case place.server != "":
			d.Servers = append(d.Servers, place.server)
		default:
			d.All = true
		}
	}
	return d
}

// A place is the entry of a key or of a server that is in effect, or else the rest of the file.
type place struct{ key, server string }

// limitsIn returns, as text, all in a file that could be a limit: in an entry, that is all but how to reach the server.
func (f *File) limitsIn(top *yaml.Node) map[place]string {
	limits := map[place]string{}
	var visit func(parent string, n *yaml.Node)
	visit = func(parent string, n *yaml.Node) {
		for name, value := range members(n) {
			_, isServer := f.Server(name)
			isServer = isServer && resembles(parent, "servers", "mcpServers")
			switch {
			case resembles(parent, "keys") && f.Key(name) != nil:
				limits[place{key: name}] += asText(value)
			case isServer:
				limits[place{server: name}] += limitsOfServer(value)
			case proxyconfig.ResemblesLimit(name) && (value.Kind != yaml.MappingNode || !resembles(name, "servers")):
				limits[place{}] += parent + name + asText(value)
			default:
				visit(name, value)
			}
		}
	}
	visit("", top)
	return limits
}

func limitsOfServer(entry *yaml.Node) string {
	var limits strings.Builder
	for name, value := range members(entry) {
		if !resembles(name, "server", "command", "url", "type", "timeout") {
			limits.WriteString(name + asText(value))
		}
	}
	return limits.String()
}

func resembles(name string, known ...string) bool { return len(near.Names(name, known, 1)) > 0 }

func members(n *yaml.Node) iter.Seq2[string, *yaml.Node] {
	return func(yield func(string, *yaml.Node) bool) {
		for i := 0; n.Kind == yaml.MappingNode && i+1 < len(n.Content); i += 2 {
			if !yield(n.Content[i].Value, n.Content[i+1]) {
				return
			}
		}
	}
}

func asText(n *yaml.Node) string {
	var text strings.Builder
	text.WriteString(strconv.Quote(n.Value))
	for _, inner := range n.Content {
		text.WriteString(asText(inner))
	}
	return text.String()
}

// changesLimitLines is for content that cannot be parsed. It looks for a new line that names a limit, or lists an item under one.
func changesLimitLines(before, after string) bool {
	old := map[string]int{}
	for line := range strings.Lines(before) {
		old[strings.TrimRight(line, ", \r\n")]++
	}
	underLimit := false
	for line := range strings.Lines(after) {
		words := strings.FieldsFunc(line, func(r rune) bool { return !unicode.IsLetter(r) && r != '_' })
		namesLimit := slices.ContainsFunc(words, proxyconfig.ResemblesLimit)
		underLimit = namesLimit || underLimit && !strings.Contains(line, ":")
		line = strings.TrimRight(line, ", \r\n")
		old[line]--
		if underLimit && old[line] < 0 {
			return true
		}
	}
	return false
}
