package chat

import (
	"regexp"
	"strings"
)

// These are the marks that reach a reply when a server does not know its model's format.
var (
	thoughtStart = regexp.MustCompile(`^(<(seed:)?think>|<thinking>|<thought>|\[THINK\]|<\|channel\|?>(analysis|thought))`)
	thoughtEnd   = regexp.MustCompile(
		`</(seed:)?think>|</thinking>|</thought>|\[/THINK\]|<channel\|>|<\|end\|>\s*<\|start\|>assistant`)
	turnStart = regexp.MustCompile(
		`^(<\|im_start\|>assistant|<start_of_turn>model|<\|start_header_id\|>assistant<\|end_header_id\|>|` +
			`(<\|start\|>assistant)?<\|channel\|>final<\|message\|>|<\|start\|>assistant|<\|assistant\|>)\s*`)
	turnEnd = regexp.MustCompile(
		`<\|(im_end|im_start|eot_id|eom_id|eot|end|endoftext|end_of_text|return|call|user)\|>|` +
			`<end_of_turn>|<turn\|>|<eos>|<｜end▁of▁sentence｜>`)
)

// clean returns a reply's text without the model's thoughts and its template's control tokens.
func clean(text string) (answer string, thought bool) {
	// Marks in the arguments of a call are data.
	if calls, _ := readCalls(text); len(calls) > 0 {
		return text, false
	}
	answer, thought = withoutThoughts(withoutTurnStart(text))
	if calls, _ := readCalls(answer); len(calls) > 0 {
		return answer, thought
	}
	answer = withoutTurnStart(answer)
	// What follows the end of a turn is the model playing both sides.
	if start, _, found := findMark(turnEnd, answer); found {
		answer = strings.TrimSpace(answer[:start])
	}
	// In HTML this token closes struck-out text.
	if rest, found := strings.CutSuffix(strings.TrimSpace(answer), "</s>"); found && !strings.Contains(rest, "<s>") {
		answer = strings.TrimSpace(rest)
	}
	// llama.cpp leaves the line break that follows a thought.
	return strings.TrimLeft(answer, "\n"), thought
}

func withoutTurnStart(text string) string {
	trimmed := strings.TrimSpace(text)
	if mark := turnStart.FindString(trimmed); mark != "" {
		return trimmed[len(mark):]
	}
	return text
}

func withoutThoughts(text string) (answer string, thought bool) {
	if thoughtStart.MatchString(strings.TrimSpace(text)) {
		end := thoughtEnd.FindStringIndex(text)
		if end == nil {
			return "", true // it was cut off while thinking
		}
		return strings.TrimSpace(text[end[1]:]), true
	}
	// Some templates open the thought themselves, so that the reply holds only its end.
	start, end, found := findMark(thoughtEnd, text)
	if !found || strings.Contains(text[:start], strings.Replace(text[start:end], "/", "", 1)) {
		return text, false
	}
	return strings.TrimSpace(text[end:]), true
}

// findMark returns the first match that is used as a mark. One in code, in quotes or between words is only spoken of.
func findMark(mark *regexp.Regexp, text string) (start, end int, found bool) {
	backticks, counted := 0, 0
	for _, match := range mark.FindAllStringIndex(text, -1) {
		start, end = match[0], match[1]
		backticks += strings.Count(text[counted:start], "`")
		counted = start
		setOffBefore := start > 0 && strings.IndexByte(` "'(`, text[start-1]) >= 0
		setOffAfter := end < len(text) && strings.IndexByte(` "').,`, text[end]) >= 0
		if backticks%2 == 0 && (!setOffBefore || !setOffAfter) {
			return start, end, true
		}
	}
	return 0, 0, false
}
