package policy

import (
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestAnEntryThatCanBlockNothingIsAnError(t *testing.T) {
	for _, text := range []string{"\btouch\b", "“rm”", "rm\u00a0-rf", "rm –rf", "rm\n", `$HOME`, `a^b`, `[^\s\S]`, `a\bb`, `rm -rf $DIR`} {
		if _, err := compilePattern(text); err == nil {
			t.Errorf("%q was taken", text)
		}
	}
	for _, text := range []string{`\btouch\b`, `^rm .*$`, `\$HOME`, `(?m)a$\n^b`, `(?i)löschen`, `a|$b`} {
		_, err := compilePattern(text)
		servetest.Must(t, err)
	}
}

func TestAPatternThatMatchesSomethingIsNeverRefused(t *testing.T) {
	parts := rapid.SampledFrom([]string{"a", " ", `\n`, "^", "$", `\b`, `\B`, "(?m)", ".", "|", "a*", `\W?`, "é"})
	servetest.Property(t, func(r *rapid.T) {
		text := strings.Join(rapid.SliceOfN(parts, 1, 5).Draw(r, "pattern"), "")
		sample := rapid.StringOfN(rapid.RuneFrom([]rune("a \né")), 0, 5, -1).Draw(r, "sample")
		if _, err := compilePattern(text); err != nil && regexp.MustCompile(text).MatchString(sample) {
			r.Fatalf("%q matches %q, but: %v", text, sample, err)
		}
	})
}

func FuzzPattern(f *testing.F) {
	f.Add(`(?m)^a\b.$`, "a ")
	f.Fuzz(func(t *testing.T, text, sample string) {
		pattern, err := regexp.Compile(text)
		if err != nil || len(text) > 100 || checkTyped(text) != nil || !pattern.MatchString(sample) {
			return
		}
		_, err = compilePattern(text)
		servetest.Must(t, err)
	})
}
