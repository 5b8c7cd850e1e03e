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

// barePanic keeps a panic on another goroutine from ending the server.
func barePanic(m dsl.Matcher) {
	m.Match(`go $_($*_)`).Report(`start it with background.Go`)
	m.Match(`time.AfterFunc($_, $work)`, `context.AfterFunc($_, $work)`).
		Where(!m["work"].Text.Matches(`^background\.Safe\(`)).
		Report(`wrap the function in background.Safe`)
	m.Match(`$group.Go($work)`).
		Where((m["group"].Type.Is(`sync.WaitGroup`) || m["group"].Type.Is(`*sync.WaitGroup`)) &&
			!m["work"].Text.Matches(`^background\.Safe\(`)).
		Report(`use background.Workers, or wrap the function in background.Safe`)
}
