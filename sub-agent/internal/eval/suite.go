package main

import (
	"bytes"
	"embed"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

//go:embed suites/*.yaml
var suiteFiles embed.FS

// A suite is a world, and tasks that each start from a fresh copy of it.
// Its name is that of its file, and of the one server whose tools the model gets.
type suite struct {
	Files map[string]string // in the working folder, by path
	Pages map[string]string // on the web, by host and path
	Todos []map[string]any
	Home  bool // there is a Home Assistant
	Tasks []task

	name string
}

// A task is a request, and what must be true once it is done. Whatever else was in the world must be as it was.
//
// The things in a world are named by a file's path, todo:ID or entity:ID.
type task struct {
	Name string
	// Earlier are requests in conversations of their own, which come first.
	Earlier []string
	Ask     string

	Answer []*pattern            // the answer matches each of these
	Edits  map[string][]string   // a thing has each old text, of pairs of old and new, replaced
	Holds  map[string][]*pattern // a thing matches each of these; a name with * stands for some new thing
	Moved  map[string]string
	Gone   []string
	Passes string // a shell script that succeeds in the working folder

	// Solution is one way to do it with this project's servers. Only the tests use it, to prove that the task can be done.
	Solution []step

	suite *suite
	half  string
}

type step struct {
	Tool string
	Args map[string]any
}

func (t task) id() string { return t.suite.name + "/" + t.Name }

// A pattern is a regular expression that ignores letter case, and whose dot matches a line end.
type pattern struct{ *regexp.Regexp }

func (p *pattern) UnmarshalText(text []byte) (err error) {
	p.Regexp, err = regexp.Compile(patternFlags + string(text))
	return err
}

const patternFlags = "(?is)"

func (p *pattern) String() string { return strings.TrimPrefix(p.Regexp.String(), patternFlags) }

func readSuites() ([]*suite, error) {
	paths, err := fs.Glob(suiteFiles, "suites/*.yaml")
	if err != nil {
		return nil, err
	}
	var suites []*suite
	for _, path := range paths {
		content, err := suiteFiles.ReadFile(path)
		if err != nil {
			return nil, err
		}
		s := &suite{name: withoutExtension(path)}
		decoder := yaml.NewDecoder(bytes.NewReader(content))
		decoder.KnownFields(true)
		if err := decoder.Decode(s); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		// Every second task is set aside, so that nobody chooses which. New ones therefore go at the end.
		for i := range s.Tasks {
			s.Tasks[i].suite = s
			s.Tasks[i].half = []string{"tuning", "aside"}[i%2]
		}
		suites = append(suites, s)
	}
	return suites, nil
}

func withoutExtension(path string) string {
	return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
}
