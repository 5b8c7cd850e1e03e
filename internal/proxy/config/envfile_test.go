package config

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestAnEnvFilesValuesArriveIntact(t *testing.T) {
	variables, badLine := parseEnv("# note\n\n  # another\nA=pa$SW0rd\nexport B = ${X}/y # mine\n" +
		"C='a # $b'\nD=\"one\\n\\\"two\\\"\nthree\"\n" +
		"E=\nF=a#b c  \nG=C:\\new\nH=#1")
	servetest.Equal(t, badLine, 0)
	servetest.Equal(t, variables, map[string]string{
		"A": "pa$SW0rd", "B": "${X}/y", "C": "a # $b", "D": "one\n\"two\"\nthree", "E": "", "F": "a#b c", "G": `C:\new`, "H": "#1",
	})
	for text, want := range map[string]int{"A=1\nB='open": 2, "just words": 1, "A=1\n\nB=\"a\"b": 3} {
		_, badLine = parseEnv(text)
		servetest.Equal(t, badLine, want)
	}
}

func TestAnyValueSurvivesSingleQuotes(t *testing.T) {
	servetest.Property(t, func(r *rapid.T) {
		value := rapid.StringOf(rapid.RuneFrom([]rune("a \t\n\\\"#${}=é"))).Draw(r, "value")
		variables, _ := parseEnv("A='" + value + "'\nB=1")
		servetest.Equal(t, variables, map[string]string{"A": value, "B": "1"})
	})
}

func FuzzEnvFile(f *testing.F) {
	f.Add("export A='b' # c\nD=\"e\\\"\"")
	f.Fuzz(func(t *testing.T, text string) {
		if variables, badLine := parseEnv(text); (variables == nil) != (badLine > 0) || badLine > strings.Count(text, "\n")+1 {
			t.Errorf("%v, with line %d at fault", variables, badLine)
		}
	})
}
