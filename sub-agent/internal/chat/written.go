package chat

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	// callStart matches what models put before a call, whether or not the call can be read here.
	callStart = regexp.MustCompile(`(?i)<(\w+:)?(tool_?calls?|function_?calls?|tool_use)>|\[TOOL_(CALLS|REQUEST)\]|` +
		`<\|(python_tag|tool_call\w*)\|?>|<function=|<invoke name=|<｜tool▁call|<\|channel\|>commentary|to=functions\.`)
	// callFrame matches what may stand before, between and after calls in JSON.
	// The tags of a result are not among them: a result that the model repeats must never be run.
	callFrame = regexp.MustCompile(`(?i)^(\s|[,;]|</?(tools?|tool_?calls?|function_?calls?)>|\[(TOOL_CALLS|(END_)?TOOL_REQUEST)\]|` +
		"<\\|(python_tag|tool_call)\\|>|```\\w*)*")
	// namedCall matches a name that is given as in a call: in JSON or as Python prints it, or before brackets at a line's start.
	namedCall = regexp.MustCompile(`(?m)["'](?:name|tool|function)["']\s*:\s*["']([\w.-]+)["']|^\W{0,3}([\w.-]+)(?:\(| ?\{)`)
)

// Written is what a reply's text holds of tool calls that the server did not recognise.
type Written struct {
	// Calls can be run. Text is then what came before them.
	Calls []Call
	Text  string
	// Unclear says that there seems to be a call, but that it cannot be read, or may be only an example.
	Unclear bool
	// Opens says that the reply begins with that call, so that it is no example inside an answer.
	Opens bool
}

// WrittenCalls looks for calls in the text of a reply. tools are the names of the tools that the model has.
// Only calls that end the reply are taken, and unless a tag marks them, they must be all of it.
func WrittenCalls(text string, tools []string) Written {
	calls, whole := readCalls(text)
	start, _, tagged := findMark(callStart, text)
	// In a reply that is all calls, a tag after the first brace is part of an argument.
	if tagged && (!whole || !strings.Contains(text[:start], "{")) {
		calls, ok := readCalls(text[start:])
		if !ok {
			return Written{Text: text, Unclear: true}
		}
		return Written{Calls: calls, Text: strings.TrimSpace(text[:start])}
	}
	// Models often leave out the server's prefix. Such a call fails with the right name.
	isTool := func(name string) bool {
		return slices.ContainsFunc(tools, func(tool string) bool { return tool == name || strings.HasSuffix(tool, "_"+name) })
	}
	if slices.ContainsFunc(calls, func(c Call) bool { return isTool(c.Function.Name) }) {
		return Written{Calls: calls}
	}
	for _, match := range namedCall.FindAllStringSubmatch(text, -1) {
		if !slices.Contains(tools, strings.Join(match[1:], "")) {
			continue
		}
		before, _, _ := strings.Cut(text, match[0])
		isDefinition := strings.Contains(text, `"description"`)
		return Written{Text: text, Unclear: true, Opens: !strings.ContainsFunc(before, unicode.IsLetter) && !isDefinition}
	}
	return Written{Text: text, Unclear: len(calls) > 0 && len(tools) > 0}
}

// readCalls reads a text that is nothing but calls in JSON, alone or in lists.
func readCalls(text string) (calls []Call, ok bool) {
	for {
		text = text[len(callFrame.FindString(text)):]
		if text == "" {
			return calls, true
		}
		var value json.RawMessage
		decoder := json.NewDecoder(strings.NewReader(text))
		if decoder.Decode(&value) != nil {
			return nil, false
		}
		text = text[decoder.InputOffset():]
		var list []json.RawMessage
		if json.Unmarshal(value, &list) != nil {
			list = []json.RawMessage{value}
		}
		for _, item := range list {
			call, ok := readCall(item)
			if !ok {
				return nil, false
			}
			calls = append(calls, call)
		}
	}
}

func readCall(data json.RawMessage) (Call, bool) {
	type function struct {
		Name, Description     string
		Arguments, Parameters json.RawMessage
	}
	var written struct {
		function
		Function *function // as the API itself nests it
	}
	if json.Unmarshal(data, &written) != nil {
		return Call{}, false
	}
	f := written.function
	if written.Function != nil {
		f = *written.Function
	}
	if f.Arguments == nil {
		f.Arguments = f.Parameters
	}
	// With a description, it is the definition of a tool.
	if f.Name == "" || f.Arguments == nil || f.Description != "" {
		return Call{}, false
	}
	return newCall("", f.Name, f.Arguments), true
}
