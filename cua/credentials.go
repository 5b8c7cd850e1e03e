package main

import (
	"regexp"
	"strings"

	"github.com/mcps/mcps/internal/mcp/redact"
)

var (
	// credentialName finds the names that are the web's own, and those within a longer one, as in user[password].
	credentialName = regexp.MustCompile(`(?i)cookie|authorization|csrf|xsrf|session|signature|passw|secret|token($|[^s])|jwt|` +
		`^(key|auth|pass|pwd|otp|sig|sid)$`)

	// In each of these, the first group is a name and the second its value.
	namedValues = []*regexp.Regexp{
		regexp.MustCompile(`(?:^|[?&#])([\w.%\[\]-]+)=([^&#\s"'<]+)`),                            // in an address or a form
		regexp.MustCompile(`([\w-]+)\\?["']?\s*[:=]\s*\\?["']([^"'\n]*[^"'\n\\])`),               // in a script
		regexp.MustCompile(`name=["']?([\w\[\]-]+)["']?[^<>]*?\s(?:value|content)=["']([^"']+)`), // in a page
		regexp.MustCompile(`<([\w:-]+)>([^<]+)</`),                                               // in XML
	}
)

func isCredential(name string) bool {
	return redact.NamesSecret(name) || credentialName.MatchString(name)
}

// hideCredentials hides the values that are named as credentials are, and those that look like one.
func hideCredentials(text string) string {
	for _, pattern := range namedValues {
		var hidden strings.Builder
		done := 0
		for _, at := range pattern.FindAllStringSubmatchIndex(text, -1) {
			if isCredential(text[at[2]:at[3]]) {
				hidden.WriteString(text[done:at[4]] + redact.Mark)
				done = at[5]
			}
		}
		text = hidden.String() + text[done:]
	}
	return redact.New(redact.In("", text)...).Text(text)
}
