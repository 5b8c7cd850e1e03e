package chunk

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// A Language says how one kind of file is cut up.
type Language struct {
	Name  string
	Prose bool

	clauses bool // a function is written as several definitions in a row
	endings []string
	aliases []string
	// parse, if set, finds the definitions, and says whether it made out the whole text.
	parse    func(l *Language, text string, lines []string) ([]Chunk, Reading)
	rules    func() []rule    // for the outliner
	listings func() []listing // for it too; may be nil
	syntax
}

// syntax is what it takes to tell code from comments and strings.
type syntax struct {
	comments     []string
	blockComment [2]string
	annotations  []string // what a line starts with that belongs to the definition below it
	longQuotes   []string // of strings that can span lines
	// apostrophes is set where ' quotes one character at most, and may stand alone.
	apostrophes  bool
	typeAbove    bool // a function's type may have a line to itself
	docstrings   bool
	verbatim     bool // @"..." spans lines, and has no escapes
	longBrackets bool // [[...]] and [=[...]=] are strings, or after -- comments
}

// Languages is a list of languages.
type Languages []*Language

// All returns the languages that are known.
func All() Languages {
	slashes := func(annotation string, apostrophes bool, longQuotes ...string) syntax {
		return syntax{
			comments:     []string{"//"},
			blockComment: [2]string{"/*", "*/"},
			annotations:  strings.Fields(annotation),
			apostrophes:  apostrophes,
			longQuotes:   longQuotes,
		}
	}
	hashes := func(annotation string, longQuotes ...string) syntax {
		return syntax{comments: []string{"#"}, annotations: strings.Fields(annotation), longQuotes: longQuotes}
	}
	python := hashes("@", `"""`, "'''")
	php := slashes("#[", false)
	python.docstrings = true
	php.comments = []string{"//", "#"}
	c := slashes("template", true)
	script := slashes("@", false, "`")
	jvm := slashes("@", true, `"""`)
	c.typeAbove = true
	csharp := slashes("[", true, `"""`)
	csharp.verbatim = true
	list := strings.Fields
	lists := sync.OnceValue[[]listing]
	once := sync.OnceValue[[]rule]
	return Languages{
		{Name: "go", endings: list("go"), aliases: list("golang"), parse: parseGo, rules: once(goRules), syntax: slashes("", true, "`")},
		{Name: "c", endings: list("c h"), parse: parseTree, rules: once(cRules), syntax: c},
		{Name: "cpp", endings: list("cpp cc cxx hpp hh hxx h"), aliases: list("c++"), parse: parseTree, rules: once(cRules), syntax: c},
		{Name: "java", endings: list("java"), parse: parseTree, rules: once(javaRules), syntax: jvm},
		{Name: "javascript", endings: list("js jsx mjs cjs"), parse: parseTree, rules: once(scriptRules), syntax: script},
		{Name: "typescript", endings: list("ts mts cts tsx"), parse: parseTree, rules: once(scriptRules), syntax: script},
		{Name: "tsx", endings: list("tsx"), parse: parseTree, rules: once(scriptRules), syntax: script},
		{Name: "php", endings: list("php"), parse: parseTree, rules: once(phpRules), syntax: php},
		{Name: "python", endings: list("py pyi"), parse: parseTree, rules: once(pythonRules), syntax: python},
		{Name: "ruby", endings: list("rb rake"), parse: parseTree, rules: once(rubyRules), syntax: hashes("")},
		{Name: "rust", endings: list("rs"), parse: parseTree, rules: once(rustRules), syntax: slashes("#[", true, `"`)},
		{
			Name: "csharp", endings: list("cs"), aliases: list("c# c_sharp"),
			rules: once(csharpRules), listings: lists(csharpListings), syntax: csharp,
		},
		{Name: "scala", endings: list("scala sc"), rules: once(scalaRules), listings: lists(scalaListings), syntax: jvm},
		{
			Name: "zig", endings: list("zig"), rules: once(zigRules), listings: lists(zigListings),
			syntax: syntax{comments: list(`// \\`), apostrophes: true},
		},
		{Name: "kotlin", endings: list("kt kts"), parse: parseTree, rules: once(kotlinRules), syntax: jvm},
		{Name: "swift", endings: list("swift"), rules: once(swiftRules), syntax: jvm},
		{Name: "dart", endings: list("dart"), rules: once(dartRules), listings: lists(dartListings), syntax: slashes("@", false, `"""`, "'''")},
		{Name: "elixir", endings: list("ex exs"), clauses: true, rules: once(elixirRules), syntax: hashes("@", `"""`)},
		{
			Name:     "haskell",
			endings:  list("hs"),
			clauses:  true,
			rules:    once(haskellRules),
			listings: lists(haskellListings),
			syntax:   syntax{comments: list("--"), blockComment: [2]string{"{-", "-}"}, apostrophes: true},
		},
		{
			Name:    "lua",
			endings: list("lua"),
			rules:   once(luaRules),
			syntax:  syntax{comments: list("--"), blockComment: [2]string{"--[[", "]]"}, longBrackets: true},
		},
		{Name: "shell", endings: list("sh bash zsh"), rules: once(shellRules), syntax: hashes("")},
		{Name: "vue", endings: list("vue"), rules: once(scriptRules), syntax: script},
		{Name: "svelte", endings: list("svelte"), rules: once(scriptRules), syntax: script},
		{Name: "markdown", endings: list("md markdown mdx"), Prose: true, parse: parseMarkdown},
	}
}

// Of returns the language of a file, or nil. A header counts as C++, which is nearly all of C.
func (all Languages) Of(path string) *Language {
	for _, l := range slices.Backward(all) {
		if l.Covers(path) {
			return l
		}
	}
	return nil
}

// Named returns the language with a name or a file ending, or nil.
func (all Languages) Named(name string) *Language {
	name = strings.TrimLeft(strings.ToLower(strings.TrimSpace(name)), "*.")
	for _, l := range slices.Backward(all) {
		if l.Name == name || slices.Contains(l.aliases, name) || slices.Contains(l.endings, name) {
			return l
		}
	}
	return nil
}

// String lists the names.
func (all Languages) String() string {
	var names []string
	for _, l := range all {
		names = append(names, l.Name)
	}
	return strings.Join(names, ", ")
}

// Covers reports whether a file has one of the language's endings.
func (l *Language) Covers(path string) bool {
	ending := filepath.Ext(path)
	return ending != "" && slices.Contains(l.endings, strings.ToLower(ending[1:]))
}
