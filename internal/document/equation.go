package document

import (
	"cmp"
	"strings"
	"unicode"
)

// equation writes Office's mathematics on one line, as in (a+b)/2.
func (o *output) equation(e *element) string {
	if e == nil {
		return ""
	}
	part := func(name string) string { return o.equation(e.child(name)) }
	setting := func(name, otherwise string) string {
		if chosen := e.child(e.name+"Pr", name); chosen != nil {
			return chosen.attr("val")
		}
		return otherwise
	}
	switch e.name {
	case "t":
		return e.content()
	case "del", "moveFrom":
		o.noteChanges()
		return ""
	case "f":
		if setting("type", "") == "noBar" {
			return part("num") + " over " + part("den")
		}
		return " " + grouped(part("num")) + "/" + grouped(part("den")) + " "
	case "sSup", "sSub", "sSubSup":
		return part("e") + script("_", part("sub")) + script("^", part("sup"))
	case "sPre":
		return script("_", part("sub")) + script("^", part("sup")) + part("e")
	case "limLow":
		return part("e") + script("_", part("lim"))
	case "limUpp":
		return part("e") + script("^", part("lim"))
	case "rad":
		return script("^", part("deg")) + "√(" + part("e") + ")"
	case "nary":
		return setting("chr", "∫") + script("_", part("sub")) + script("^", part("sup")) + " " + part("e")
	case "func":
		return part("fName") + " " + part("e")
	case "acc":
		return grouped(part("e")) + cmp.Or(setting("chr", ""), "\u0302")
	case "bar":
		return grouped(part("e")) + "\u0305"
	case "d":
		return setting("begChr", "(") + o.equations(e, "e", setting("sepChr", "|")) + setting("endChr", ")")
	case "m":
		return "[" + o.equations(e, "mr", "; ") + "]"
	case "mr":
		return o.equations(e, "e", ", ")
	case "eqArr":
		return o.equations(e, "e", "; ")
	}
	var text strings.Builder
	for _, child := range e.children {
		text.WriteString(o.equation(child))
	}
	return text.String()
}

func (o *output) equations(parent *element, name, separator string) string {
	var parts []string
	for e := range parent.below(name) {
		parts = append(parts, strings.TrimSpace(o.equation(e)))
	}
	return strings.Join(parts, separator)
}

func script(mark, text string) string {
	if text == "" {
		return ""
	}
	return mark + "{" + strings.TrimSpace(text) + "}"
}

// grouped puts brackets around all but a number or a single letter.
func grouped(text string) string {
	text = strings.TrimSpace(text)
	if len([]rune(text)) == 1 || strings.TrimFunc(text, unicode.IsDigit) == "" {
		return text
	}
	return "(" + text + ")"
}
