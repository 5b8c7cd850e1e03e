package steps

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/mcp/redact"
)

// MaxShown is the most bytes of arguments that a person can be asked to approve.
const MaxShown = 1 << 20

// lineMark starts each line of a text, so that none can pass for another argument.
const lineMark = "| "

// ShowWhole returns all of a call's arguments, for the person who must approve it. Texts are shown as texts, and nothing is cut.
// Only the secrets of the settings are hidden: the rest is what the model sent, and any of it may decide what runs.
func ShowWhole(arguments []byte, secrets redact.Redactor) (string, error) {
	if len(arguments) > MaxShown {
		return "", fmt.Errorf("the call needs a person's yes, and is too long to be shown (over %d MiB), so nothing was done", MaxShown>>20)
	}
	root, err := jsontree.Parse(arguments)
	if err != nil { // there are none, or the call will be refused
		return visible(secrets.Text(string(arguments))), nil //nolint:nilerr // What is not JSON is shown as it is.
	}
	secrets.Tree(root)
	var out strings.Builder
	if root.Kind == jsontree.Object {
		showMembers(&out, root, "")
	} else {
		showValue(&out, root, "")
	}
	return strings.TrimSpace(out.String()), nil
}

func showMembers(out *strings.Builder, parent *jsontree.Node, indent string) {
	for _, member := range parent.Children {
		label := "-"
		if parent.Kind == jsontree.Object {
			label = showKey(member.Key) + ":"
		}
		out.WriteString("\n" + indent + label)
		showValue(out, member, indent+"  ")
	}
}

func showKey(key string) string {
	if key == "" || strings.ContainsAny(key, ":| ") || visible(key) != key || strings.Contains(key, "\n") {
		return strconv.Quote(key)
	}
	return key
}

func showValue(out *strings.Builder, value *jsontree.Node, indent string) {
	switch {
	case len(value.Children) > 0:
		showMembers(out, value, indent)
	case value.Kind != jsontree.String || value.Value == "":
		out.WriteString(" " + string(value.JSON()))
	case strings.Contains(value.Value, "\n") || strings.TrimSpace(value.Value) != value.Value:
		for line := range strings.SplitSeq(value.Value, "\n") {
			out.WriteString("\n" + indent + lineMark + visible(line))
		}
	default:
		out.WriteString(" " + visible(value.Value))
	}
}

// visible spells out the characters that a screen would hide, or that would make it hide others.
func visible(line string) string {
	var out strings.Builder
	for _, r := range line {
		if unicode.IsPrint(r) || r == '\t' {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "<%U>", r)
		}
	}
	return out.String()
}
