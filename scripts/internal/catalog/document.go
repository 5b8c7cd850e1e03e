package catalog

import (
	"errors"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// decode is Node.Decode with its complaints in one line, and in a user's terms.
func decode(node *yaml.Node, into any) error {
	err := node.Decode(into)
	mistyped, ok := errors.AsType[*yaml.TypeError](err)
	if !ok {
		return err
	}
	text := regexp.MustCompile(`cannot unmarshal !!(\w+)`).ReplaceAllString(strings.Join(mistyped.Errors, "; "), "found $1")
	text = regexp.MustCompile(`(map\[string\]\S+|\*?catalog\.\w+)`).ReplaceAllString(text, "an object")
	return errors.New(strings.NewReplacer(
		"found seq", "found a list", "found map", "found an object", "found str", "found the text",
		" into ", " in place of ", "[]string", "a list", "float64", "a number",
	).Replace(text))
}
