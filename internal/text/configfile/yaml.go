package configfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	yamlError = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)
	// grammarProblem matches the problems for which the library counts lines from 0, unlike the rest.
	grammarProblem = regexp.MustCompile(`^did not find expected (key|node content|',' or|'-' indicator|<document start>)`)
	// unplacedProblem matches those for which it knows no line. For the rest, no line means the first.
	unplacedProblem = regexp.MustCompile(`^unknown anchor|^control characters`)
	tabInIndent     = regexp.MustCompile(`^[ -]*\t`)
	// noBreakAfterKey matches a key as it is copied from a web page. YAML takes it for the start of a text.
	noBreakAfterKey = regexp.MustCompile(`^[ -]*[\w.-]+:\x{a0}`)
)

func parseYAML(content []byte) (*yaml.Node, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(content))
	var top *yaml.Node
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		switch {
		case errors.Is(err, io.EOF):
			return top, nil
		case err != nil:
			return nil, explainYAML(err, content)
		}
		node := document.Content[0]
		if node.Tag == "!!null" && node.Value == "" {
			continue // a "---" with nothing after it
		}
		if top != nil {
			return nil, fmt.Errorf("line %d: a second YAML document starts here, and would be ignored; join the two", document.Line)
		}
		if line := findNoBreakKey(node); line > 0 {
			return nil, noBreakError(line)
		}
		top = node
	}
}

// findNoBreakKey returns the line of an unquoted text that was meant as a key and its value, or 0.
func findNoBreakKey(node *yaml.Node) int {
	if node.Kind == yaml.ScalarNode && node.Style == 0 && noBreakAfterKey.MatchString(node.Value) {
		return node.Line
	}
	for _, child := range node.Content {
		if line := findNoBreakKey(child); line > 0 {
			return line
		}
	}
	return 0
}

func noBreakError(line int) error {
	return fmt.Errorf("line %d: a no-break space follows the colon; type an ordinary space there, or quote the text", line)
}

// explainYAML corrects the line in the library's error, and names a tab or a no-break space where that is the cause.
func explainYAML(err error, content []byte) error {
	parts := yamlError.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1]) // 0 if there is none
	problem := parts[2]
	if unplacedProblem.MatchString(problem) {
		return fmt.Errorf("as YAML: %s", problem)
	}
	if line == 0 || grammarProblem.MatchString(problem) {
		line++
	}
	lines := strings.Split(string(content), "\n")
	if i := slices.IndexFunc(lines, noBreakAfterKey.MatchString); i >= 0 && i < line {
		return noBreakError(i + 1)
	}
	// For a tab that follows a value, the library gives the line of that value.
	followsValue := strings.Contains(problem, "tab character")
	if followsValue || strings.Contains(problem, "any token") {
		for number := line; number <= len(lines) && (followsValue || number == line); number++ {
			if tabInIndent.MatchString(lines[number-1]) {
				return fmt.Errorf("line %d: it is indented with a tab, which YAML does not allow; use spaces", number)
			}
		}
	}
	problem = strings.Replace(problem, "any token", "any token, such as a tab or a backtick", 1)
	return fmt.Errorf("line %d: %s", line, problem)
}
