// Package syntax tells whether a change has left a JSON, YAML, notebook or Go file unparsable.
package syntax

import (
	"encoding/json"
	"errors"
	"fmt"
	"go/parser"
	"go/scanner"
	"go/token"
	"io"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"
)

const (
	// maxSize is the largest file that is checked. A tree of Go or YAML takes many times the memory of its text.
	maxSize     = 2 << 20
	maxJSONSize = 64 << 20
)

type language struct {
	name    string
	check   func(content string) error
	maxSize int
}

func languageOf(file string) (l language, known bool) {
	switch strings.ToLower(filepath.Ext(file)) {
	case ".json", ".ipynb":
		return language{"JSON", checkJSON, maxJSONSize}, true
	case ".yaml", ".yml":
		return language{"YAML", checkYAML, maxSize}, true
	case ".go":
		return language{"Go", checkGo, maxSize}, true
	}
	return language{}, false
}

// Checks reports whether Broken knows a file's language.
func Checks(file string) bool {
	_, known := languageOf(file)
	return known
}

// Broken returns a sentence that gives the line of the fault, if before could be parsed and after cannot. Otherwise it returns "".
func Broken(file, before, after string) string {
	l, known := languageOf(file)
	if !known || max(len(before), len(after)) > l.maxSize {
		return ""
	}
	fault := l.check(after)
	if fault == nil || l.check(before) != nil {
		return ""
	}
	return fmt.Sprintf("%s is no longer valid %s: %.200s.", file, l.name, fault)
}

func checkJSON(content string) error {
	err := json.Unmarshal([]byte(content), new(json.RawMessage))
	if fault, ok := errors.AsType[*json.SyntaxError](err); ok {
		// The offset is that after the byte at fault.
		return fmt.Errorf("line %d: %w", 1+strings.Count(content[:max(fault.Offset-1, 0)], "\n"), err)
	}
	return err
}

func checkYAML(content string) error {
	documents := yaml.NewDecoder(strings.NewReader(content))
	for {
		err := documents.Decode(new(yaml.Node))
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return errors.New(strings.TrimPrefix(err.Error(), "yaml: "))
		}
	}
}

func checkGo(content string) error {
	_, err := parser.ParseFile(token.NewFileSet(), "", content, parser.SkipObjectResolution)
	if faults, ok := errors.AsType[scanner.ErrorList](err); ok {
		return fmt.Errorf("line %d: %s", faults[0].Pos.Line, faults[0].Msg)
	}
	return err
}
