//go:build !cgo

package chunk

// Parsers says how the languages that have a grammar are read.
const Parsers = "go/parser and the outliner; built without cgo, so without tree-sitter"

func parseTree(*Language, string, []string) ([]Chunk, Reading) { return nil, NoParser }

func usesInTree(*Language, string, string) (places []int, parsed bool) { return nil, false }
