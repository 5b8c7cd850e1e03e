package main

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/mcps/mcps/internal/text/bom"
	"github.com/mcps/mcps/internal/text/configfile"
)

// A suite is a world, and tasks that each start from a fresh copy of it.
// Its name is that of its file.
type suite struct {
	// Server is the one whose tools the model gets.
	Server string
	// Aside marks a world that is only scored. Descriptions and errors are tuned on the others.
	Aside bool
	Files map[string]string // in the working folder, by path
	Pages map[string]string // on the web, by host and path
	Todos []map[string]any
	Notes map[string]string // in memory, by name
	Home  string            // the file, beside this one, of the devices of a Home Assistant
	Tasks []task

	name string
}

// A task is a request, and what must be true once it is done. Whatever else was in the world must be as it was.
//
// The things in a world are named by a file's path, todo:ID, entity:ID, or notes for all of memory's journal.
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
}

type step struct {
	Tool string
	Args map[string]any
}

func (t task) id() string { return t.suite.name + "/" + t.Name }

func (t task) half() string {
	if t.suite.Aside {
		return "aside"
	}
	return "tuning"
}

// A pattern is a regular expression that ignores letter case, and whose dot matches a line end.
type pattern struct{ *regexp.Regexp }

func (p *pattern) UnmarshalText(text []byte) (err error) {
	p.Regexp, err = regexp.Compile(patternFlags + string(text))
	return err
}

const patternFlags = "(?is)"

func (p *pattern) String() string { return strings.TrimPrefix(p.Regexp.String(), patternFlags) }

func readSuites(folder string) ([]*suite, error) {
	paths, err := filepath.Glob(filepath.Join(folder, "*.yaml"))
	if err != nil {
		return nil, err
	}
	var suites []*suite
	for _, path := range paths {
		content, err := configfile.Content(path)
		if err != nil {
			return nil, err
		}
		s := &suite{name: withoutExtension(path)}
		decoder := yaml.NewDecoder(bytes.NewReader(bom.Decode(content)))
		decoder.KnownFields(true)
		if err := decoder.Decode(s); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		if s.Home != "" {
			s.Home = filepath.Join(folder, s.Home)
		}
		for i := range s.Tasks {
			s.Tasks[i].suite = s
		}
		suites = append(suites, s)
	}
	return suites, nil
}

func withoutExtension(path string) string {
	return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
}
