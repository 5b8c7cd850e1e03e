package source

import (
	"path"
	"slices"
	"strings"
)

// A Role is what a file is for, as far as its path tells.
type Role int

// The roles.
const (
	Main Role = iota
	Test
	Example
	Document
	Borrowed    // another project's code, or code kept for old callers
	Declaration // types without the code
)

// RoleOf judges a path from the top of its project, with slashes.
func RoleOf(relative string, prose bool) Role {
	folder, name := path.Split(relative)
	folders := strings.Split(strings.ToLower(folder), "/")
	stem := strings.TrimSuffix(name, path.Ext(name))
	within := func(names ...string) bool {
		return slices.ContainsFunc(folders, func(folder string) bool { return slices.Contains(names, strings.Trim(folder, "_")) })
	}
	endsWith := func(text string, endings ...string) bool {
		return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(text, ending) })
	}
	switch {
	case within("test", "tests", "spec", "specs", "testdata", "fixtures", "mocks", "e2e"),
		slices.ContainsFunc(folders, func(folder string) bool { return endsWith(folder, ".tests", "-tests", "_tests", "unittests") }),
		endsWith(stem, "_test", "_tests", "_unittest", "_spec", ".test", ".spec", "Test", "Tests", "Spec"),
		strings.HasPrefix(stem, "test_"), stem == "conftest", stem == "tests":
		return Test
	case prose:
		return Document
	// In a Java package's path, com/example is only a name.
	case within("examples", "samples", "demo", "demos", "bench", "benches", "benchmark", "benchmarks", "docs", "docs_src"),
		folders[0] == "example":
		return Example
	case within("vendor", "vendored", "third_party", "thirdparty", "3rdparty", "legacy", "compat", "deprecated"):
		return Borrowed
	case endsWith(name, ".d.ts", ".d.mts", ".d.cts", ".pyi"):
		return Declaration
	}
	return Main
}
