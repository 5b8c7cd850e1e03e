package config

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/mcps/mcps/internal/text/bom"
	"github.com/mcps/mcps/internal/text/configfile"
)

// assignment matches one NAME=value, or a line without one. A value in quotes may span lines.
// Libraries for these files expand $ as a shell does, which would change a password or empty a limit.
var assignment = regexp.MustCompile(`^[ \t]*(?:(?:export[ \t]+)?([\w.-]+)[ \t]*=[ \t]*` +
	`(?:'([^']*)'|"((?s:[^"\\]|\\.)*)"|([^'"\s][^\n]*?)|))?(?:(?:^|[ \t])[ \t]*#.*|[ \t]*)(?:\n|$)`)

// readEnvFile reads lines of NAME=value.
func readEnvFile(path string) (map[string]string, error) {
	content, err := configfile.Content(path)
	if err != nil {
		return nil, err
	}
	variables, badLine := parseEnv(strings.ReplaceAll(string(bom.Decode(content)), "\r\n", "\n"))
	if badLine > 0 || len(content) > configfile.MaxSize {
		// The line is not quoted, since it may hold a secret.
		return nil, fmt.Errorf("%s, line %d: expected NAME=value, with every quote closed", path, badLine)
	}
	return variables, nil
}

func parseEnv(text string) (variables map[string]string, badLine int) {
	variables = map[string]string{}
	unescape := strings.NewReplacer(`\n`, "\n", `\"`, `"`, `\\`, `\`)
	for line := 1; text != ""; {
		found := assignment.FindStringSubmatch(text)
		if found == nil {
			return nil, line
		}
		if name := found[1]; name != "" {
			variables[name] = found[2] + unescape.Replace(found[3]) + found[4]
		}
		line += strings.Count(found[0], "\n")
		text = text[len(found[0]):]
	}
	return variables, 0
}
