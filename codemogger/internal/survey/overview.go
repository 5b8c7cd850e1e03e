package survey

import (
	"cmp"
	"context"
	"go/token"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mcps/mcps/codemogger/internal/chunk"
	"github.com/mcps/mcps/codemogger/internal/source"
	"github.com/mcps/mcps/internal/system/protect"
)

// A Definition is one entry of an Overview. Its Path starts at the folder.
type Definition struct {
	Place
	Signature string // which has the name in it

	owner    string
	mention  string // how a use of it looks
	abroad   string // how one looks in another folder
	private  bool   // to its folder
	fileOnly bool   // nothing outside its file or type can use it
	role     source.Role
	users    float64
}

// An Overview is a map of a folder.
type Overview struct {
	Files int
	// Folders counts the files below each folder at the top.
	Folders map[string]int
	// Definitions has the most used first, and those of tests and examples after all others.
	Definitions []Definition
	// Unparsed counts the files in which a definition may have been missed.
	Unparsed int
	LeftOut  LeftOut
}

type contents struct {
	definitions []Definition
	mentions    map[string]bool
	reading     chunk.Reading
}

// A scoped is a way of mentioning something, within one folder.
type scoped struct{ folder, mention string }

// MakeOverview reads a folder.
func MakeOverview(ctx context.Context, languages chunk.Languages, protected *protect.List, folder string) (Overview, error) {
	o := Overview{Folders: map[string]int{}, LeftOut: LeftOut{}}
	users := map[scoped]float64{} // how many files have a mention
	err := pass[contents]{
		languages: languages, protected: protected,
		leftOut: o.LeftOut,
		wants:   func(file, string) bool { return true },
		examine: contentsOf,
		collect: func(f file, c contents) {
			o.Files++
			if c.reading != chunk.Parsed {
				o.Unparsed++
			}
			if top, _, nested := strings.Cut(f.relative, "/"); nested {
				o.Folders[top]++
			}
			o.Definitions = append(o.Definitions, c.definitions...)
			for mention := range c.mentions {
				users[scoped{path.Dir(f.relative), mention}]++
			}
		},
	}.run(ctx, folder)
	countUsers(o.Definitions, users)
	slices.SortStableFunc(o.Definitions, func(a, b Definition) int {
		if a.role == b.role && a.fileOnly != b.fileOnly {
			if a.fileOnly {
				return 1
			}
			return -1
		}
		return cmp.Or(cmp.Compare(a.role, b.role), cmp.Compare(b.users, a.users))
	})
	return o, err
}

// contentsOf notes how each name is mentioned, since a bare "open" is more often a variable than a use of the function.
func contentsOf(f file, text string) contents {
	c := contents{mentions: map[string]bool{}}
	previous := ""
	var required map[string]string
	if f.language.Name == "lua" {
		required = aliasesIn(text)
	}
	for place, name := range f.language.Names(text) {
		c.mentions[name] = true
		if before := text[:place]; strings.HasSuffix(before, ".") || strings.HasSuffix(before, "->") || strings.HasSuffix(before, "::") {
			c.mentions["."+name] = true
			c.mentions[cmp.Or(required[previous], previous)+"."+name] = true
		} else if strings.HasSuffix(before, ":") {
			// A method in Lua may be that of any module which the file requires.
			for _, module := range required {
				c.mentions[module+"."+name] = true
			}
		}
		previous = name
		if strings.HasPrefix(text[place+len(name):], "(") {
			c.mentions[name+"("] = true
		}
	}
	hiddenUntil := 0 // nothing else can use what is inside a function or a module of tests
	chunks, reading := f.language.Read(text)
	c.reading = reading
	locals := localsIn(f, text)
	for _, one := range chunks {
		hidden := one.Line <= hiddenUntil
		if one.Kind == "function" || one.Kind == "method" || one.Kind == "namespace" && strings.HasPrefix(one.Name, "test") {
			hiddenUntil = max(hiddenUntil, one.End)
		}
		if !hidden && strings.Trim(one.Name, "_") != "" && one.Kind != "impl" && one.Kind != "namespace" && one.Name != one.Owner {
			d := newDefinition(f, one)
			d.fileOnly = isFileOnly(f, one) || one.Owner == "" && locals[one.Name]
			c.definitions = append(c.definitions, d)
		}
	}
	// A file is no user of what it defines. The names are copied so that its text can be freed.
	for _, d := range c.definitions {
		delete(c.mentions, d.mention)
	}
	copied := make(map[string]bool, len(c.mentions))
	for mention := range c.mentions {
		copied[strings.Clone(mention)] = true
	}
	c.mentions = copied
	return c
}

func newDefinition(f file, c chunk.Chunk) Definition {
	d := Definition{Place: Place{f.relative, c.Kind, c.Title(), c.Start, c.End}, Signature: c.Heading(true), role: f.role}
	d.mention = c.Name[strings.LastIndex(c.Name, ".")+1:]
	plainWord := c.Name == strings.ToLower(c.Name) && !strings.Contains(c.Name, "_")
	switch {
	case f.language.Name == "lua" && c.Owner != "":
		d.mention = moduleNames(f, "")[0] + "." + d.mention
	case c.Kind == "method", c.Kind == "property":
		d.owner = c.Owner
		d.mention = "." + d.mention
	case plainWord && c.Kind == "function":
		d.mention += "("
	case plainWord:
		d.private = true
	}
	d.abroad = d.mention
	if f.language.Name == "go" {
		d.private = !token.IsExported(c.Name)
		if d.owner == "" {
			d.abroad = filepath.Base(filepath.Dir(f.path)) + "." + c.Name
		}
	}
	return d
}

var localStatement = regexp.MustCompile(`(?m)^\s*local ([\w, ]+)`)

// localsIn returns the names that a Lua file declares as local, which it may define further down.
func localsIn(f file, text string) map[string]bool {
	if f.language.Name != "lua" {
		return nil
	}
	locals := map[string]bool{}
	for _, groups := range localStatement.FindAllStringSubmatch(text, -1) {
		for name := range strings.FieldsSeq(strings.ReplaceAll(groups[1], ",", " ")) {
			locals[name] = true
		}
	}
	return locals
}

// isFileOnly reads the words before a definition's name.
func isFileOnly(f file, c chunk.Chunk) bool {
	before, _, _ := strings.Cut(c.Signature, c.Name)
	words := strings.Fields(before)
	if ending := path.Ext(f.relative); ending == ".c" || ending == ".cc" || ending == ".cpp" {
		return c.Owner == "" && slices.Contains(words, "static")
	}
	// Nothing calls one of Lua's metamethods by its name.
	if f.language.Name == "lua" && c.Owner == "" && strings.HasPrefix(c.Name, "__") {
		return true
	}
	return slices.ContainsFunc(words, func(word string) bool {
		return word == "local" || word == "private" || word == "fileprivate" || word == "defp"
	})
}

// countUsers estimates how many files use each definition. Types are not known, so a mention is shared among
// the definitions of that name in its own folder or, if there are none, among those everywhere.
func countUsers(definitions []Definition, users map[scoped]float64) {
	namesakesNear, namesakes := map[scoped]float64{}, map[string]float64{}
	for _, d := range definitions {
		if d.fileOnly {
			continue
		}
		namesakesNear[scoped{path.Dir(d.Path), d.mention}]++
		if !d.private {
			namesakes[d.abroad]++
		}
	}
	farUsers := map[string]float64{}
	for where, files := range users {
		if namesakesNear[where] == 0 && namesakes[where.mention] > 0 {
			farUsers[where.mention] += files
		}
	}
	usersOfType := map[scoped]float64{}
	for i := range definitions {
		d := &definitions[i]
		if d.fileOnly {
			continue
		}
		near := scoped{path.Dir(d.Path), d.mention}
		d.users = users[near] / namesakesNear[near]
		if !d.private {
			d.users += farUsers[d.abroad] / namesakes[d.abroad]
		}
		usersOfType[near] = d.users
	}
	// A method called get shares its name with those of every library, so none counts as more used than its type.
	for i := range definitions {
		if d := &definitions[i]; d.owner != "" {
			d.users = min(d.users, usersOfType[scoped{path.Dir(d.Path), d.owner}])
		}
	}
}
