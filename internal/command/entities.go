package command

import (
	"fmt"
	"html"
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/mcps/mcps/internal/command/bashism"
)

var entity = regexp.MustCompile(`&(amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);`)

// checkEntities refuses a script whose operators or quotes came escaped for HTML. A shell would take "a &gt; b" for three commands.
// An entity inside quotes, a comment or a here-document is text, and passes.
func checkEntities(script string) error {
	if len(script) > bashism.MaxScript || !entity.MatchString(script) {
		return nil
	}
	found := entityInCode(script)
	if found == "" {
		return nil
	}
	return fmt.Errorf("nothing was run: the script has the HTML entity %s; write %s itself, and likewise for any other",
		found, html.UnescapeString(found))
}

func entityInCode(script string) string {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		if _, err := syntax.NewParser().Parse(strings.NewReader(html.UnescapeString(script)), ""); err != nil {
			return "" // something else is wrong with it
		}
		return entity.FindString(script)
	}
	starts := map[uint]string{}
	for _, at := range entity.FindAllStringIndex(script, -1) {
		starts[uint(at[0])] = script[at[0]:at[1]]
	}
	for node := range syntax.Preorder(file) {
		if statement, ok := node.(*syntax.Stmt); ok && statement.Background && starts[statement.Semicolon.Offset()] != "" {
			return starts[statement.Semicolon.Offset()]
		}
	}
	return ""
}
