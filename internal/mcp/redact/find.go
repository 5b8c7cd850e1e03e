package redact

import (
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// This file finds the secrets among variables, headers and arguments, by their names and by their looks.

var (
	// secretName ends as only a credential's name does.
	secretName = regexp.MustCompile(`(?i)(password|passwd|passphrase|secret|token|authorization|credentials?|cookie|` +
		`(api|access|secret|private|master|signing|encryption|license|auth|account)[_-]?key(_base)?|[_-](pass|pwd|pat))([_-]?\d+)?$`)
	// keyName may as well be that of a project, a cache or a sort order.
	keyName = regexp.MustCompile(`(?i)(^|[_-])(key|auth)$`)
	// identifier is what a person would choose as a name: a word or two in one case, or a short code in capitals.
	identifier = regexp.MustCompile(`^([A-Z][A-Z\d_-]{0,11}|[A-Z][A-Z_-]{0,23}|[A-Za-z][a-z_.:-]{0,23})$`)
	// issued matches the forms in which services hand out their tokens.
	issued = regexp.MustCompile(`\b(sk-[\w-]{20,}|[rs]k_(live|test)_\w{16,}|gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{20,}|` +
		`xox[abeprs]-[\w-]{10,}|hf_\w{30,}|npm_\w{30,}|AIza[\w-]{35}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,})`)
	// passwordInAddress takes the password as it was typed, which url.Parse refuses if it holds a bare %.
	passwordInAddress = regexp.MustCompile(`://[^/:@\s]*:([^/\s]+)@`)
	// pair is a part of a query, of a connection string, or of a flag such as --header=Name: value.
	pair   = regexp.MustCompile(`([\w-]+)(?:=|: )((?:(?i:bearer|basic|token) )?[^\s&;=][^\s&;]*)`)
	scheme = regexp.MustCompile(`(?i)^(bearer|basic|token) `)
)

// NamesSecret reports whether a key is named as credentials are. It errs toward yes, so it is for leaving a value out of a record.
func NamesSecret(key string) bool {
	return secretName.MatchString(key) || keyName.MatchString(key) && strings.ContainsAny(key, "_-")
}

// In returns the secrets in a value: all of it, or the parts of an address or a connection string.
// They are hidden wherever they turn up, so an ordinary word must not be among them.
func In(name, value string) (secrets []string) {
	if isSecret(name, value) {
		secrets = append(secrets, value, scheme.ReplaceAllString(value, ""))
	}
	secrets = append(secrets, issued.FindAllString(value, -1)...)
	for _, found := range passwordInAddress.FindAllStringSubmatch(value, -1) {
		secrets = append(secrets, withDecoded(found[1])...)
	}
	for _, found := range pair.FindAllStringSubmatch(value, -1) {
		if isSecret(found[1], found[2]) || strings.EqualFold(found[1], "pwd") || found[1] == "key" {
			secrets = append(secrets, withDecoded(scheme.ReplaceAllString(found[2], ""))...)
		}
	}
	return secrets
}

func isSecret(name, value string) bool {
	return secretName.MatchString(name) ||
		keyName.MatchString(name) && !identifier.MatchString(value) && !filepath.IsAbs(value) && !strings.HasPrefix(value, "~/") ||
		strings.Contains(value, "PRIVATE KEY-----")
}

func withDecoded(text string) []string {
	decoded, _ := url.PathUnescape(text) // if that fails it is empty, which hides nothing
	return []string{text, decoded}
}

// InEnvironment returns the secrets in entries of the form NAME=value.
func InEnvironment(environ []string) (secrets []string) {
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		secrets = append(secrets, In(name, value)...)
	}
	return secrets
}

// InArguments returns the secrets on a command line: in --name=value, in --name value, and in docker's NAME=value.
func InArguments(args []string) (secrets []string) {
	for i, arg := range args {
		flag := ""
		if i > 0 && strings.HasPrefix(args[i-1], "-") && !strings.Contains(args[i-1], "=") && !strings.HasPrefix(arg, "-") {
			flag = args[i-1]
		}
		name, value, _ := strings.Cut(arg, "=")
		secrets = slices.Concat(secrets, In(flag, arg), In(name, value))
	}
	return secrets
}
