package configedit

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/mcps/mcps/internal/text/configfile"
)

// JSON is JSON, with or without comments and trailing commas.
func JSON() Format { return Format{decodeJSON, setJSON, removeJSON} }

// parseJSON takes a file that has only comments, or nothing, for one with an empty object.
func parseJSON(text string) (hujson.Value, error) {
	if strings.Count(text, "{")+strings.Count(text, "[") > configfile.MaxBrackets {
		return hujson.Value{}, fmt.Errorf("it has more than %d lists and objects", configfile.MaxBrackets)
	}
	top, err := hujson.Parse([]byte(text))
	if err == nil {
		return top, nil
	}
	// The parser wants a line end after a last comment.
	for _, ending := range []string{"", "{}\n"} {
		if top, err := hujson.Parse([]byte(ended(text) + ending)); err == nil {
			return top, nil
		}
	}
	place, problem, _ := strings.Cut(strings.TrimPrefix(err.Error(), "hujson: "), ": ")
	return top, fmt.Errorf("%s: not valid JSON: %.200s", place, problem)
}

func decodeJSON(text string) (document object, err error) {
	top, err := parseJSON(text)
	if err != nil {
		return nil, err
	}
	if top.Value.Kind() != '{' {
		return nil, fmt.Errorf("line %d: the file must hold an object, in { }", lineAt(text, top.StartOffset))
	}
	top.Standardize()
	return document, json.Unmarshal(top.Pack(), &document)
}

// lastNamed returns the index of the member that parsers take where a name is repeated, or -1.
func lastNamed(parent *hujson.Object, name string) int {
	for i, member := range slices.Backward(parent.Members) {
		if member.Name.Value.(hujson.Literal).String() == name {
			return i
		}
	}
	return -1
}

// indentOf returns the indentation of an object's last member that starts a line, if one does.
func indentOf(parent *hujson.Object) (indent string, found bool) {
	for _, member := range slices.Backward(parent.Members) {
		before := string(member.Name.BeforeExtra)
		if at := strings.LastIndexByte(before, '\n'); at >= 0 {
			line := before[at+1:]
			return line[:len(line)-len(strings.TrimLeft(line, " \t"))], true
		}
	}
	return "", false
}

func setJSON(text string, path []string, value any) (string, error) {
	top, err := parseJSON(text)
	if err != nil {
		return "", err
	}
	parent := top.Value.(*hujson.Object)
	step, _ := indentOf(parent)
	step = cmp.Or(step, "  ")
	for outer := ""; ; path = path[1:] {
		indent, hasLines := indentOf(parent)
		if len(parent.Members) == 0 {
			indent, hasLines = outer+step, true
		}
		// A literal is packed as it is, so it can stand for any value.
		written := hujson.Literal(marshal(nested(path[1:], value), "", ""))
		if hasLines {
			written = hujson.Literal(marshal(nested(path[1:], value), indent, step))
		}
		at := lastNamed(parent, path[0])
		if at < 0 {
			member := hujson.ObjectMember{Name: hujson.Value{Value: hujson.String(path[0])}, Value: hujson.Value{Value: written}}
			addMember(parent, member, hasLines, indent, outer)
			return top.String(), nil
		}
		present := &parent.Members[at].Value
		if len(path) == 1 || present.Value.Kind() == 'n' {
			present.Value = written
			return top.String(), nil
		}
		child, isObject := present.Value.(*hujson.Object)
		if !isObject {
			return "", fmt.Errorf("line %d: %s must be an object, in { }", lineAt(text, present.StartOffset), path[0])
		}
		parent, outer = child, indent
	}
}

// addMember adds a last member. The comments at the end of the object stay before it, with what they are about.
func addMember(parent *hujson.Object, member hujson.ObjectMember, onItsOwnLine bool, indent, outer string) {
	member.Value.BeforeExtra = hujson.Extra(" ")
	if last := len(parent.Members) - 1; last >= 0 && parent.Members[last].Value.AfterExtra != nil {
		member.Value.AfterExtra = hujson.Extra{} // which stands for a trailing comma
	}
	member.Name.BeforeExtra = hujson.Extra(" ")
	if onItsOwnLine {
		comments := strings.TrimRight(string(parent.AfterExtra), " \t\r\n")
		closing := string(parent.AfterExtra[len(comments):])
		if !strings.Contains(closing, "\n") {
			closing = "\n" + outer
		}
		member.Name.BeforeExtra = hujson.Extra(comments + "\n" + indent)
		parent.AfterExtra = hujson.Extra(closing)
	}
	parent.Members = append(parent.Members, member)
}

func removeJSON(text string, path []string) (string, error) {
	top, err := parseJSON(text)
	if err != nil {
		return "", err
	}
	parent := top.Value.(*hujson.Object)
	for _, key := range path[:len(path)-1] {
		parent = parent.Members[lastNamed(parent, key)].Value.Value.(*hujson.Object) // the value was found there
	}
	name := path[len(path)-1]
	for at := lastNamed(parent, name); at >= 0; at = lastNamed(parent, name) {
		removeMember(parent, at)
	}
	return top.String(), nil
}

// removeMember keeps the comments before the member, as they may be about the one above.
func removeMember(parent *hujson.Object, at int) {
	gone := parent.Members[at]
	parent.Members = slices.Delete(parent.Members, at, at+1)
	following := &parent.AfterExtra
	if at < len(parent.Members) {
		following = &parent.Members[at].Name.BeforeExtra
	} else if at > 0 && gone.Value.AfterExtra != nil && parent.Members[at-1].Value.AfterExtra == nil {
		parent.Members[at-1].Value.AfterExtra = hujson.Extra{} // the trailing comma stays
	}
	comments := strings.TrimRight(string(gone.Name.BeforeExtra), " \t\r\n")
	if comments != "" && !strings.HasPrefix(strings.TrimLeft(string(*following), " \t\r"), "\n") {
		comments += "\n"
	}
	*following = hujson.Extra(comments + string(*following))
	if len(parent.Members) == 0 && strings.TrimSpace(string(parent.AfterExtra)) == "" {
		parent.AfterExtra = nil
	}
}
