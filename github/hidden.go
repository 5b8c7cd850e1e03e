package main

import (
	"regexp"
	"strings"
)

// codeOrComment finds code first, since a comment inside that is shown. One that starts a line and is never closed hides all the rest.
var codeOrComment = regexp.MustCompile("(?ms)^ {0,3}```.*?^ {0,3}```|^ {0,3}~~~.*?^ {0,3}~~~|`[^`\n]+`|<!--.*?-->|^<!--.*")

// withoutComments replaces the HTML comments of Markdown, which GitHub shows to no person.
func withoutComments(body string) string {
	return codeOrComment.ReplaceAllStringFunc(body, func(found string) string {
		if strings.HasPrefix(found, "<!--") {
			return "[hidden comment removed]"
		}
		return found
	})
}
