package settings

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/text/near"
)

// FromForm is a variable which says that the settings come from a form, which sends the fields that were left empty too.
const FromForm = "MCP_FROM_FORM"

// checkLimit reports a limit on access that somebody meant to set, and that would have no effect.
func (s Setting) checkLimit(env Environ) error {
	name, text := s.Lookup(env)
	if !s.limit || len(split(text)) > 0 || text == "" && env.Get(FromForm) != "" {
		return nil
	}
	// That is what becomes of a limit which is made from a variable that is unset.
	if env.Has(s.Name) || slices.ContainsFunc(s.Aliases, env.Has) {
		return fmt.Errorf("%s is set but blank, which would lift its limit; give it a value, or leave it unset", name)
	}
	for _, entry := range env {
		given, _, _ := strings.Cut(entry, "=")
		if max(len(given)-len(name), len(name)-len(given)) <= 1 && near.Distance(strings.ToUpper(given), name) <= 1 {
			return fmt.Errorf("%s is not a setting, so its limit would not hold; did you mean %s?", given, name)
		}
	}
	return nil
}
