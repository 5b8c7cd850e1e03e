package chunk

// The languages in this file have no parser here, so the rules are all that reads them.

// skipped is what may stand before an item of a list: white space, attributes, annotations and directives.
const skipped = `^(?:\s|\[[^\]]*\]|@\w+(?:\([^)]*\))?|#.*)*`

const (
	typeArguments = `<(?:[^<>]|<(?:[^<>]|<(?:[^<>]|<[^<>]*>)*>)*>)*>`
	tuple         = `\((?:[^()]|\([^()]*\))*\)`
)

func csharpRules() []rule {
	const (
		start = `(?:\[.*?\]\s*)*(?:(?:public|private|protected|internal|file|static|readonly|const|volatile|virtual|override|` +
			`abstract|sealed|partial|async|extern|unsafe|new|required|ref|event|fixed|implicit|explicit)\s+)*`
		typeName = `(?:[\pL\d_.:]+(?:` + typeArguments + `[\w.]*)?|` + tuple + `)[?*]*(?:\s*\[,*\]\??)*`
		// A member that implements an interface explicitly has that before its name.
		typed = start + typeName + `\s+(?:[\w.]+(?:<[^(){}=]*>)?\.)?@?`
		opens = `\s*(?:<[^()=]*>)?\s*\(`
	)
	return []rule{
		line("record", start+`record\s+(?:class\s+|struct\s+)?`+name, nothing),
		line("", start+`(?P<kind>class|interface|enum|struct)\s+`+name, nothing),
		line("namespace", `namespace\s+`+dottedName, nothing),
		line("type", start+`delegate\s+`+typed+name+opens, nothing),
		line("function", start+`(?:`+typeName+`\s+)?(?P<name>operator\b[^(]+?)\s*\(`, inType),
		line("property", typed+`(?P<name>this)\s*\[`, inType),
		line("property", typed+name+`\s*(?:\{|=>|$)`, memberAndBody),
		line(field, typed+name+`\s*(?:[=;,]|$)`, inType),
		line(field, name+`\s*=[^=>]`, inType), // a further one, in a declaration of several lines
		line("function", typed+name+opens, memberOrBody),
		line("function", start+`(?P<name>~?`+identifier+`)`+opens, memberAndBody),
	}
}

func csharpListings() []listing {
	return []listing{
		listed("enum", "{", skipped+`@?(`+identifier+`)`),
		listed("record", "(", `^[^=]*\s(`+identifier+`)\s*(?:=|$)`),
	}
}

func dartRules() []rule {
	const (
		start    = `(?:@\w+(?:\(.*?\))?\s+)*(?:(?:static|final|const|late|var|external|abstract|covariant)\s+)*`
		typeName = `(?:[\w$.]+(?:` + typeArguments + `)?|` + tuple + `)\??(?:\s+Function(?:<.*>)?\(.*\)\??)?`
		typed    = start + `(?:` + typeName + `\s+)?`
	)
	return []rule{
		line("impl", `extension\s+(?:type\s+(?:const\s+)?)?(?:on\s+)?`+name, nothing),
		keyword("class|enum|mixin", nothing),
		line("type", `typedef\s+`+typed+name+`\s*[<=(]`, nothing),
		line("property", typed+`get\s+`+name, nothing),
		line("property", typed+`set\s+`+name+`\(`, nothing),
		line("function", typed+`(?P<name>operator\s*[^\w\s(]+)`, inType),
		line(field, start+typeName+`\s+`+name+`\s*(?:=[^>]|=$|[;,])`, inType),
		line("variable", start+typeName+`\s+`+name+`\s*(?:=[^>]|=$|;)`, topLevel),
		line("function", start+typeName+`\s+`+dottedName+`\s*(?:<[^()=]*>)?\(`, memberOrBody),
		line("function", `external\s+`+typed+name+`\(`, topLevel),
		line("function", dottedName+`\(`, inType),
		line("function", name+`\(.*(?:\{$|=>)`, topLevel),
	}
}

func dartListings() []listing { return []listing{listed("enum", "{", skipped+`(`+identifier+`)`)} }

func scalaRules() []rule {
	return []rule{
		line("function", modifiers+`def\s+(?P<name>`+"`[^`]+`"+`|\w+_=|[\pL_$][\pL\d_$]*|[^\s(\[\w]+)`, nothing),
		keyword("class|object|trait|enum|type", nothing),
		line("variable", modifiers+`given\s+`+name, nothing),
		keyword("val|var", topLevel),
		line(field, modifiers+`va[lr]\s+`+name, inType),
		line(field, `case\s+`+name, inEnum),
	}
}

func scalaListings() []listing {
	return []listing{listed("class enum", "(", `^[^:=]*?(`+identifier+`)\s*:`)}
}

func zigRules() []rule {
	return []rule{
		keyword("fn", nothing),
		line("", modifiers+`const\s+`+name+`\s*=\s*(?:\w+\s+)?(?P<kind>struct|enum|union)\b`, nothing),
		line("test", `test\s+(?P<name>""|\w+)`, nothing),
		line("", `pub\s+`+modifiers+`(?P<kind>const|var)\s+`+name, topLevel),
		line("", modifiers+`(?P<kind>const|var)\s+`+name+`[^@]*$`, topLevel),
		line(field, modifiers+`(?:const|var)\s+`+name, inType),
		line(field, name+`\s*:`, inType),
		line(field, name+`\s*:.*,$`, topLevel), // a file is a struct too
	}
}

func zigListings() []listing {
	return []listing{listed("enum struct", "{", `^\s*(`+identifier+`)\s*(?:[=:]|$)`)}
}

func swiftRules() []rule {
	const quotedName = "`?" + name
	return []rule{
		line("function", modifiers+`(?:func|macro)\s+(?P<name>`+"`?"+identifier+`|[^\w\s(]+)`, nothing),
		line("property", modifiers+`var\s+`+quotedName+`[^=]*\{`, inType),
		line(field, modifiers+`(?:let|var|associatedtype)\s+`+quotedName, inType),
		line(field, `(?:indirect\s+)?case\s+`+quotedName, inEnum),
		line("", modifiers+`(?P<kind>class|struct|enum|protocol|extension|actor)\s+`+dottedName, body),
		keyword("typealias", nothing),
		line("function", modifiers+`(?P<name>init|deinit|subscript)\b`, memberOrBody),
		keyword("let|var", topLevel),
	}
}

func elixirRules() []rule {
	return []rule{
		line("", `(?P<kind>defmodule|defprotocol|defimpl)\s+`+dottedName, nothing),
		line("function", `def(?:p|macrop?|guardp?|delegate)?[\s(]+`+dottedName, nothing),
		line("test", `test\s+(?P<name>"")`, nothing),
		line(field, `@(?:typep?|opaque|callback|macrocallback)\s+`+dottedName, inType),
		line(field, `(?:Record\.)?defrecordp?[\s(]+:`+name, inType),
	}
}

func haskellRules() []rule {
	const variable = `(?P<name>[\p{Ll}_][\pL\d_']*)`
	return []rule{
		line("struct", `newtype\s+(?:instance\s+)?`+name, topLevel),
		line("", `(?P<kind>data|type|class|instance)\s+(?:[^=]*=>\s*|family\s+|instance\s+)?(?P<name>\pL[\pL\d_']*)`, topLevel),
		line(noDefinition, `(?:module|infix[lr]?|deriving|foreign|default)\s`, topLevel),
		line("function", `pattern\s+`+name, topLevel),
		line("function", `\((?P<name>[^\w\s()]+)\)`, topLevel),
		line("function", `\w+\s+(?P<name>[-!#$%&*+./<>?^~][-!#$%&*+./<>?^~=|:]*)\s.*=`, topLevel),
		line("function", variable+`(?:[\s,=]|::|$)`, topLevel),
	}
}

func haskellListings() []listing {
	const declared = `(?m:^|[{,]|where)\s*([\pL_][\pL\d_']*)\s*::`
	return []listing{
		listed("struct", "", `[=|]\s*(?:forall[^.]*\.\s*)?(\p{Lu}[\pL\d_']*)|`+declared),
		listed("class", "", declared),
		listed("impl", "", `(?m)^([\p{Ll}_][\pL\d_']*)\s[^\n]*=(?:\s|$)`),
	}
}

func luaRules() []rule {
	return []rule{
		line("function", `(?:local\s+)?function\s+`+dottedName, nothing),
		line("function", `(?:local\s+|[{,]\s*)?(?P<name>[\w.]+)\s*=\s*(?:[\w.]+\s+or\s+)?function\b`, nothing),
		line("function", `[\w.]*\[(?P<name>"")\]\s*=\s*function\b`, nothing),
		// A local that is set from another name is only a short way to write that one.
		line("variable", `local\s+`+name+`\s*(?:<const>\s*)?=\s*(?:[-{"\d]|true|false|setmetatable)`, topLevel),
		line("variable", `(?P<name>[\w.]+)\s*=[^=]`, topLevel),
	}
}

func shellRules() []rule {
	const word = `(?P<name>[\w.:@+-]+)`
	return []rule{
		line("function", `function\s+`+word, nothing),
		line("function", word+`\s*\(\s*\)`, nothing),
		line("function", `alias\s+`+word+`=`, nothing),
		line("variable", `(?:(?:export|readonly|declare|typeset)\s+(?:-\w+\s+)*)?(?P<name>\w+)=`, topLevel),
	}
}
