package x

import (
	"fmt"
	"regexp"
	"strings"
)

// site is a pattern for the start of a link to X.
const site = `(?:https?://)?(?:www\.|mobile\.)?(?:x|twitter)\.com/`

func isID(text string) bool {
	return text != "" && len(text) <= 19 && strings.Trim(text, "0123456789") == ""
}

// ParseID reads the named argument: an id, or a link to a post or a list.
func ParseID(argument, text string) (string, error) {
	id := strings.TrimSpace(text)
	if parts := regexp.MustCompile(`^` + site + `[\w/]+/(?:status|lists)/(\d+)(?:[/?#].*)?$`).FindStringSubmatch(id); parts != nil {
		id = parts[1]
	}
	if !isID(id) {
		return "", fmt.Errorf("%q must be an id of 1 to 19 digits, not %.60q", argument, text)
	}
	return id, nil
}
