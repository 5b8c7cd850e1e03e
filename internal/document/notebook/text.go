package notebook

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// An output is something that a cell printed, returned or raised.
type output struct {
	Text      lines                      `json:"text"`
	Data      map[string]json.RawMessage `json:"data"` // the same thing in several forms, by media type
	Name      string                     `json:"ename"`
	Value     string                     `json:"evalue"`
	Traceback []string                   `json:"traceback"`
}

// Text shows each cell under a mark. Sources stand as they are, so that they can be quoted in an edit.
func (n *Notebook) Text() string {
	var text strings.Builder
	for i, cell := range n.Cells {
		fmt.Fprintf(&text, "[Cell %d: %s]\n%s\n", i+1, cell.kind, strings.TrimSuffix(cell.Source, "\n"))
		if len(cell.outputs) > 0 {
			fmt.Fprintf(&text, "[Output of cell %d]\n", i+1)
		}
		for _, o := range cell.outputs {
			text.WriteString(strings.TrimRight(terminalCodes().ReplaceAllString(o.text(), ""), "\n") + "\n")
		}
		text.WriteByte('\n')
	}
	return text.String()
}

var terminalCodes = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]|\x00`) })

func (o output) text() string {
	if o.Name != "" {
		return cmp.Or(strings.Join(o.Traceback, "\n"), o.Name+": "+o.Value)
	}
	if o.Data == nil {
		return string(o.Text)
	}
	var shown lines
	for _, form := range []string{"text/markdown", "text/plain", "text/latex"} {
		if shown == "" {
			_ = json.Unmarshal(o.Data[form], &shown) // one that is absent leaves it empty
		}
	}
	forms := slices.Sorted(maps.Keys(o.Data))
	if shown == "" {
		return "[" + strings.Join(forms, ", ") + ", not shown]"
	}
	if slices.ContainsFunc(forms, func(form string) bool { return strings.HasPrefix(form, "image/") }) {
		return "[picture: " + string(shown) + "]"
	}
	return string(shown)
}
