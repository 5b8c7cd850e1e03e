// Package settings fills a tagged struct from the environment. The same tags
// feed --help, the config command and the tables in each README.
//
//	env:"NAME,OLD_NAME"  the variable, then any other names for it
//	help:"..."           one short sentence
//	default:"30"         used when the variable is unset or empty
//	example:"..."        stands in for the value in a printed config
//	min:"1" max:"9"      bounds of a number; of a duration, in seconds
//	enum:"a,b"           the values allowed, in any letter case
//	flag:"db"            also settable as --db
//	prefix:"CLAUDE_"     on a nested struct, goes before each name inside it
//	is:"required"        while it is unset, every tool fails and says so
//	is:"strict"          it limits access, so a malformed value ends the start
//	is:"limit"           strict, and unset means no limit, so a blank value or a misspelt name ends the start too
//	is:"store"           a Path with lock files beside it: containers mount its folder, or a volume if it is unset
//	mount:"project"      how a container gets a Path: see the Mount constants. Without the tag, it is mounted read-only
//
// A field is a string, bool, int, float64, time.Duration (a bare number is
// seconds), Path, URL, Secret, an encoding.TextUnmarshaler, or a
// comma-separated slice of one of these.
package settings

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"strings"
)

// The values of the tag mount.
const (
	MountProject  = "project"  // a folder to work in
	MountWritable = "writable" // another folder that is written to
	MountParent   = "parent"   // a file that is written, and may not exist yet
	MountNothing  = "nothing"  // a program, which the image must have itself
	MountNoStore  = "no-store" // on a database's address: once that is set, the store needs no volume
)

// A Setting is one tagged field.
type Setting struct {
	Name     string   `json:"name"`
	Aliases  []string `json:"aliases,omitempty"`
	Flag     string   `json:"flag,omitempty"`
	Help     string   `json:"help"`
	Default  string   `json:"default,omitempty"`
	Example  string   `json:"example,omitempty"`
	Enum     []string `json:"enum,omitempty"`
	Boolean  bool     `json:"boolean,omitempty"`
	Required bool     `json:"required,omitempty"`
	Secret   bool     `json:"secret,omitempty"`
	Store    bool     `json:"store,omitempty"`
	Mount    string   `json:"-"`

	strict, limit bool
	min, max      string
	field         reflect.Value
}

// Describe lists the settings of the struct that config points to.
func Describe(config any) []Setting {
	return describe(reflect.ValueOf(config).Elem(), "")
}

func describe(v reflect.Value, prefix string) []Setting {
	var all []Setting
	for f, value := range v.Fields() {
		names := split(f.Tag.Get("env"))
		if len(names) == 0 {
			if f.Type.Kind() == reflect.Struct {
				all = append(all, describe(value, prefix+f.Tag.Get("prefix"))...)
			}
			continue
		}
		for i := range names {
			names[i] = prefix + names[i]
		}
		is := split(f.Tag.Get("is"))
		all = append(all, Setting{
			Name: names[0], Aliases: names[1:], Flag: f.Tag.Get("flag"),
			Help: f.Tag.Get("help"), Default: f.Tag.Get("default"), Example: f.Tag.Get("example"),
			Enum:     split(f.Tag.Get("enum")),
			Boolean:  f.Type.Kind() == reflect.Bool,
			Required: slices.Contains(is, "required"),
			Store:    slices.Contains(is, "store"),
			Mount:    f.Tag.Get("mount"),
			Secret:   f.Type == reflect.TypeFor[Secret]() || f.Type == reflect.TypeFor[[]Secret](),
			strict:   slices.Contains(is, "strict") || slices.Contains(is, "limit"),
			limit:    slices.Contains(is, "limit"),
			min:      f.Tag.Get("min"), max: f.Tag.Get("max"), field: value,
		})
	}
	return all
}

// OtherNames lists the setting's aliases and its flag.
func (s Setting) OtherNames() []string {
	if s.Flag == "" {
		return s.Aliases
	}
	return append(slices.Clone(s.Aliases), "--"+s.Flag)
}

// Lookup returns the text that env gives the setting, and under which name.
func (s Setting) Lookup(env Environ) (name, text string) {
	for _, name := range append([]string{s.Name}, s.Aliases...) {
		if text := env.Get(name); strings.TrimSpace(text) != "" {
			return name, text
		}
	}
	return s.Name, ""
}

// Paths returns the paths that a loaded Path or []Path setting holds.
func (s Setting) Paths() []Path {
	switch v := s.field.Interface().(type) {
	case Path:
		if v != "" {
			return []Path{v}
		}
	case []Path:
		return v
	}
	return nil
}

// A Report is what Load found besides the values.
type Report struct {
	// Warnings are malformed values that fell back to their defaults.
	Warnings []error
	// Unusable are the reasons why no tool can work. The server still starts,
	// because some clients show a tool's error but discard stderr.
	Unusable []error
	// Secrets are the values to keep out of results and logs.
	Secrets []string
}

// Load fills the struct that config points to. It fails only on a malformed
// strict setting.
func Load(config any, env Environ) (Report, error) {
	var report Report
	for _, s := range Describe(config) {
		if s.Default != "" {
			if err := s.set(s.Default, env); err != nil {
				return report, fmt.Errorf("the default of %s %w", s.Name, err)
			}
		}
		name, text := s.Lookup(env)
		if err := s.checkLimit(env); err != nil {
			return report, err
		}
		if text == "" {
			if s.Required {
				report.Unusable = append(report.Unusable, fmt.Errorf("%s is not set. %s", name, s.Help))
			}
			continue
		}
		err := s.set(text, env)
		switch {
		case err == nil:
			report.Secrets = append(report.Secrets, s.secrets()...)
		case s.strict:
			return report, fmt.Errorf("%s %w", name, err)
		case errors.Is(err, errURL):
			// Falling back would send the user's credentials to a host that they did not choose.
			report.Unusable = append(report.Unusable, fmt.Errorf("%s %w", name, err))
		default:
			report.Warnings = append(report.Warnings, fmt.Errorf("%s %w; using %s", name, err, cmp.Or(s.Default, "the default")))
		}
	}
	return report, nil
}

func (s Setting) secrets() []string {
	switch v := s.field.Interface().(type) {
	case Secret:
		return []string{string(v), passwordIn(string(v))}
	case []Secret:
		var all []string
		for _, secret := range v {
			all = append(all, string(secret))
		}
		return all
	case URL:
		return []string{passwordIn(string(v))}
	}
	return nil
}

func passwordIn(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	password, _ := u.User.Password()
	return password
}

// split reads a comma-separated list as people type it.
func split(list string) []string {
	var items []string
	for item := range strings.SplitSeq(list, ",") {
		if trimmed := strings.TrimSpace(item); trimmed != "" {
			items = append(items, trimmed)
		}
	}
	return items
}
