package rank

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/mcps/mcps/internal/text/fold"
)

func split(text string) []string {
	return strings.Fields(fold.Text(strings.ReplaceAll(text, ".", " ")))
}

func queryWords(query string, ignore func(string) bool) []string {
	words := split(query)
	if significant := slices.DeleteFunc(slices.Clone(words), ignore); len(significant) > 0 {
		words = significant
	}
	words = words[:min(len(words), MaxWords)]
	slices.Sort(words)
	return slices.Compact(words)
}

func isFiller(word string) bool {
	return slices.Contains([]string{"the", "my", "our", "in", "of", "is", "are", "what", "how"}, word)
}

func isRequestWord(word string) bool {
	const words = " a all at been did dim does for get got has it last me morning night now off on overnight please right s set show" +
		" this to today tonight turn was week whats yesterday "
	return isFiller(word) || strings.Contains(words, " "+word+" ")
}

// asksAboutWeather reports whether the query is a question, and its subject only heat or humidity.
func asksAboutWeather(query string, subject []string) bool {
	words := split(query)
	return len(subject) == 1 && slices.Contains([]string{"temperature", "humid", "humidity"}, cmp.Or(synonymOf(subject[0]), subject[0])) &&
		slices.Contains([]string{"how", "what", "whats", "is", "was", "did"}, words[0])
}

func isNumber(word string) bool { return strings.TrimFunc(word, unicode.IsDigit) == "" }

func singular(word string) string {
	switch {
	case len(word) < 4, strings.HasSuffix(word, "ss"):
		return word
	case strings.HasSuffix(word, "ies"):
		return strings.TrimSuffix(word, "ies") + "y"
	case strings.HasSuffix(word, "ches"):
		return strings.TrimSuffix(word, "es")
	}
	return strings.TrimSuffix(word, "s")
}

// synonymOf gives Home Assistant's word for what people call otherwise.
func synonymOf(word string) string {
	switch word {
	case "lamp", "bulb":
		return "light"
	case "cold", "coldest", "chilly", "warm", "warmest", "hot", "hottest":
		return "temperature"
	case "thermostat", "heating":
		return "climate"
	case "blind", "curtain", "shutter":
		return "cover"
	case "outside":
		return "outdoor"
	case "outdoor":
		return "outside"
	case "dim":
		return "brightness"
	}
	return ""
}
