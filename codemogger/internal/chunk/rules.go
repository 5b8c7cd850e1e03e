package chunk

import "regexp"

// The rules in this file stand in for a parser: where it fails, and in a build without cgo.

const (
	identifier = `[\pL_$][\pL\d_$]*`
	name       = `(?P<name>` + identifier + `)`
	dottedName = `(?P<name>` + identifier + `(?:[.:]+` + identifier + `)*[?!=]?)`
	// modifiers are any words and annotations before a keyword, as in pub(crate) async.
	modifiers = `(?:(?:@?[\w.]+(?:\([^)]*\)|\[\w+\])?|""|\[.*\]|template\s*<.*>)\s+)*`
	// returnType is anything before the name of a function that has no keyword.
	returnType = `(?:[\w@\[(][^=;{}]*?[\s*&])`
)

func line(kind, pattern string, needs need) rule {
	return rule{kind, regexp.MustCompile(`^` + pattern), needs}
}

// keyword recognises one of some keywords, then a name.
func keyword(words string, needs need) rule {
	return line("", modifiers+`(?P<kind>`+words+`)\s+`+name, needs)
}

func goRules() []rule {
	return []rule{
		line("function", `func\s*(?:\((?:\w+\s+)?\*?(?P<owner>\w+)[^)]*\)\s*)?`+name, topLevel),
		line("", `type\s+`+name+`(?:\[.*\])?\s+(?P<kind>struct|interface)\b`, topLevel),
		keyword("type|const|var", topLevel),
	}
}

func cRules() []rule {
	const template = `(?:template\s*<.*>\s*)?`
	return []rule{
		line("macro", `#\s*define\s+`+name+`[(\s]`, nothing),
		line("", `typedef\s+(?P<kind>struct|union|enum)\b[^;]*(?P<name>)$`, body),
		line(
			"",
			template+`(?P<kind>class|struct|union|enum|namespace)\s+(?:class\s+|[A-Z_]+\s+)?`+name+`\s*(?:final\s*)?(?:[:{<].*)?$`,
			body,
		),
		line("function", template+returnType+`??(?P<name>(?:\w+(?:<[^()]*>)?::)*(?:operator\s*(?:\(\)|[^\w\s(]+)|~?\w+))\s*\(`, body),
	}
}

func javaRules() []rule {
	return []rule{
		line("record", modifiers+`record\s+`+name, nothing),
		keyword("class|interface|@interface|enum", nothing),
		line("function", `(?:@\w+(?:\(.*?\))?\s+)*[\w<][^=;{}(]*\s(?:\w+\.)*`+name+`\s*(?:<[^()=]*>)?\s*\(`, memberOrBody),
		line("function", name+`\s*\(.*\{$`, memberAndBody),
	}
}

func scriptRules() []rule {
	const function = `(?:async\s*)?(?:function\b|(?:<.*>)?\([^()]*(?:\([^()]*\)[^()]*)*\)[^=]*=>|\(\{?$|\w+\s*=>)`
	return []rule{
		line("function", `(?:module\.exports\s*=\s*)?`+modifiers+`function\b[\s*]*`+name, nothing),
		keyword("class|interface|enum|namespace", body),
		line("type", modifiers+`type\s+`+name+`\s*[<=]`, nothing),
		line("function", modifiers+`(?P<name>#?[\w$.]+)\s*(?:(?::[^=]+)?=|:)\s*`+function, nothing),
		line("function", modifiers+`\*?(?P<name>#?[\w$]+)\s*(?:<.*>)?\(`, memberAndBody),
		line("function", `(?:async\s+)?`+name+`\s*\([\w\s,]*\)\s*\{$`, nothing),
		line("variable", modifiers+`(?:const|let|var)\s+`+name+`(?:[^(]*$|.*[^e]\()`, topLevel),
	}
}

func phpRules() []rule {
	return []rule{line("function", modifiers+`function\s+&?`+name, nothing), keyword("class|interface|trait|enum", nothing)}
}

func pythonRules() []rule {
	return []rule{keyword("def|class", nothing), line("variable", name+`\s*(?::[^=]+)?=[^=]`, topLevel)}
}

func rubyRules() []rule {
	return []rule{
		line("", modifiers+`(?P<kind>def|class|module)\s+`+dottedName, nothing),
		line("function", `def\s+(?P<name>[^\s(]+)`, nothing),
		line("variable", name+`\s*=[^=]`, topLevel),
	}
}

func rustRules() []rule {
	return []rule{
		keyword("fn|struct|enum|union|trait|type", nothing),
		keyword("mod", body),
		line("impl", `(?:unsafe\s+)?impl\b(?:.*\sfor\s|<.*?>\s)?\s*&?(?:\w+::)*`+name, nothing),
		line("macro", `macro_rules!\s*`+name, nothing),
		line("", modifiers+`(?P<kind>const|static)\s+(?:mut\s+)?`+name+`:`, nothing),
	}
}

func kotlinRules() []rule {
	return []rule{
		line("enum", modifiers+`enum\s+class\s+`+name, nothing),
		keyword("class|interface|object|typealias", nothing),
		line("function", modifiers+`fun\s+(?:<.*?>\s*)?(?P<name>[^(]+)\(`, nothing),
		keyword("val|var", topLevel),
		line("property", modifiers+`va[lr]\s+`+name+`(?:.*[^,])?$`, memberAndBody),
		line(field, modifiers+`va[lr]\s+`+name, inType),
	}
}
