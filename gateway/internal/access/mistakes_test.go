package access_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/testing/servetest"
)

// A guard is one line of a file, and the tools that it is meant to deny.
type guard struct {
	name, value string
	denies      []string
}

func drawGuard(r *rapid.T, onKey bool) guard {
	target := rapid.SampledFrom([]string{"write", "delete"}).Draw(r, "tool")
	pattern := rapid.SampledFrom([]string{target, "files_" + target, target[:3] + "*"}).Draw(r, "pattern")
	changes := []string{"files_write", "files_delete"}
	guards := []guard{
		{"read_only", "true", changes},
		{"confirm", "[changes]", changes},
		{"include", "[files_read]", changes},
		{"exclude", "[" + pattern + "]", []string{"files_" + target}},
		{"confirm", `["` + pattern + `"]`, []string{"files_" + target}},
	}
	if onKey {
		guards = append(guards, guard{"servers", "[other]", append(changes, "files_read")}, guard{"expires", "2001-01-01", changes})
	}
	return rapid.SampledFrom(guards).Draw(r, "guard")
}

// slip makes one mistake of the fingers.
func slip(r *rapid.T, word string) string {
	i := rapid.IntRange(0, len(word)-2).Draw(r, "at")
	return rapid.SampledFrom([]string{
		word[:i] + word[i+1:], word[:i] + "x" + word[i:], word[:i] + "x" + word[i+1:], word[:i] + word[i+1:i+2] + word[i:i+1] + word[i+2:],
	}).Draw(r, "slip")
}

// withMistake returns the guard's line with one mistake, and its indent.
func (g guard) withMistake(r *rapid.T) string {
	indent := 4
	switch rapid.IntRange(0, 3).Draw(r, "mistake") {
	case 0:
		g.name = slip(r, g.name)
	case 1:
		g.value = slip(r, g.value)
	case 2:
		g.value = rapid.SampledFrom([]string{"", `""`, "true", "7", "{write: true}", "[[write]]", "${UNSET}", "${UNSET:-}"}).Draw(r, "value")
	case 3:
		indent = rapid.SampledFrom([]int{0, 2, 3, 5, 6}).Draw(r, "indent")
	}
	return strings.Repeat(" ", indent) + g.name + ": " + g.value + "\n"
}

func fileWith(onKey bool, line string) string {
	const servers, keys = "servers:\n  other:\n  files:\n    env:\n      A: b\n", "keys:\n  child:\n    token: t\n    env:\n      A: b\n"
	if onKey {
		return servers + keys + line
	}
	return servers + line + keys
}

func TestNoKeyMakesACallThatTheFileWasMeantToDeny(t *testing.T) {
	servetest.Property(t, func(r *rapid.T) {
		for range 5 {
			onKey := rapid.Bool().Draw(r, "on the key")
			g := drawGuard(r, onKey)
			line := "    " + g.name + ": " + g.value + "\n"
			isSound := rapid.IntRange(0, 4).Draw(r, "sound") == 0
			if !isSound {
				line = g.withMistake(r)
			}
			h := newHouse(t)
			isReload := rapid.Bool().Draw(r, "reload")
			if isReload {
				servetest.Must(t, h.load(fileWith(onKey, "")))
				servetest.Equal(t, h.runs("child", g.denies[0]), true)
			}
			err := h.load(fileWith(onKey, line))
			if isSound && (err != nil || g.name != "expires" && !h.runs("child", "other_read") && g.name != "include") {
				r.Fatalf("a sound file stops too much (%v):\n%s", err, fileWith(onKey, line))
			}
			if err != nil && !isReload {
				continue // the gateway does not start
			}
			if i := slices.IndexFunc(g.denies, func(name string) bool { return h.runs("child", name) }); i >= 0 {
				r.Fatalf("%s ran (%v) under:\n%s", g.denies[i], err, fileWith(onKey, line))
			}
		}
	})
}
