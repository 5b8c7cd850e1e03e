//go:build ruleguard

// Package lint holds this project's own rules for golangci-lint.
package lint

import "github.com/quasilyte/go-ruleguard/dsl"

// stateInHeader lets the header of an if or a switch declare variables, and do nothing else.
func stateInHeader(m dsl.Matcher) {
	m.Match(
		`if $header; $_ { $*_ }`,
		`if $header; $_ { $*_ } else { $*_ }`,
		`if $header; $_ { $*_ } else if $*_ { $*_ }`,
		`if $header; $_ { $*_ } else if $*_ { $*_ } else { $*_ }`,
		`if $header; $_ { $*_ } else if $*_ { $*_ } else if $*_ { $*_ }`,
		`switch $header; { $*_ }`,
		`switch $header; $_ { $*_ }`,
	).
		Where(!m["header"].Text.Matches(`^[\w, ]+:=`)).
		Report(`change state in a statement of its own, not in the header of an if or a switch`)
}
