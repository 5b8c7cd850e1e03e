package search

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/filesystem/internal/text"
	"github.com/mcps/mcps/internal/testing/servetest"
)

func scan(t *testing.T, s *Scanner, content string) (found []string) {
	t.Helper()
	servetest.Must(t, s.Scan(t.Context(), strings.NewReader(content), func(number int, line []byte) bool {
		found = append(found, fmt.Sprintf("%d:%s", number, line))
		return true
	}))
	return found
}

// disagreement compares the scanner with running package regexp on every line.
func disagreement(t *testing.T, expression string, ignoreCase bool, content string) string {
	t.Helper()
	prefix := map[bool]string{true: "(?i)"}[ignoreCase]
	plain, err := regexp.Compile(prefix + expression)
	if err != nil || strings.ContainsRune(content, 0) || text.Detect([]byte(content)) != text.UTF8 {
		return ""
	}
	var got, want []string
	for i, line := range slices.Collect(strings.Lines(content)) {
		line = strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		if plain.MatchString(line) {
			want = append(want, fmt.Sprintf("%d:%s", i+1, line))
		}
	}
	pattern, err := Compile(expression, Options{IgnoreCase: ignoreCase})
	servetest.Must(t, err)
	if pattern.spansLines {
		return ""
	}
	// Both ways of finding lines are tried, whichever would be chosen.
	sieves := []*sieve{nil}
	tree, err := syntax.Parse(prefix+expression, syntax.Perl)
	servetest.Must(t, err)
	if runs := requiredRuns(tree); runs != nil && canSift() {
		sieves = append(sieves, newSieve(runs))
	}
	for _, pattern.sieve = range sieves {
		for _, room := range []int{64, 64 + slack} {
			s := NewScanner(pattern)
			s.buf = s.buf[:64:room] // so that lines cross its end
			got = scan(t, s, content)
			if !slices.Equal(got, want) {
				return fmt.Sprintf("%q in %q:\ngot  %q\nwant %q", prefix+expression, content, got, want)
			}
		}
	}
	return ""
}

func expressions(depth int) *rapid.Generator[string] {
	atom := rapid.SampledFrom([]string{
		"a", "b", "ab", "Ab", "k", "S", "ask", "é", "É", "ſ", "\u212a", "\ufffd", "@",
		".", `\b`, "^", "$", "[ab]", "[^a]", "[kS]", `\w`, `\r`, "", `\B`, `\s`, "[A-Z]{2}", `\pL`, `\W`, `\A`, `\z`,
	})
	if depth == 0 {
		return atom
	}
	return rapid.Custom(func(t *rapid.T) string {
		inner := expressions(depth - 1)
		form := rapid.SampledFrom([]string{
			"%s%s", "%s%s", "%s%s", "(%s|%s)", "(?:%s)?%s", "(%s)+%s", "%s(%s)*", "(%s){2,3}%s", "(?i:%s)%s", "%s(?-i:%s)",
		})
		return fmt.Sprintf(form.Draw(t, "form"), inner.Draw(t, "left"), inner.Draw(t, "right"))
	})
}

func TestAgreesWithRegexp(t *testing.T) {
	piece := rapid.SampledFrom([]string{
		"a", "b", "ab", "A", "B", "k", "K", "s", "S", "ask", "aſ\u212a", "é", "É", "\xff", "@", "`", " ",
		"\n", "\n", "\r\n", strings.Repeat("-", 37),
	})
	servetest.Property(t, func(r *rapid.T) {
		for range 30 {
			expression := expressions(rapid.IntRange(0, 3).Draw(r, "depth")).Draw(r, "expression")
			content := strings.Join(rapid.SliceOfN(piece, 20, 200).Draw(r, "content"), "")
			if problem := disagreement(t, expression, rapid.Bool().Draw(r, "ignoreCase"), content); problem != "" {
				r.Fatal(problem)
			}
		}
	})
}

func FuzzAgreesWithRegexp(f *testing.F) {
	f.Add(`(foo|ba[rz])+\d?$`, true, "x FOO1\r\nbaz\nbarſ")
	f.Fuzz(func(t *testing.T, expression string, ignoreCase bool, content string) {
		if problem := disagreement(t, expression, ignoreCase, content); problem != "" {
			t.Error(problem)
		}
	})
}

func TestSkippingPassesNoPair(t *testing.T) {
	servetest.Property(t, func(r *rapid.T) {
		letters := rapid.StringOfN(rapid.RuneFrom([]rune("abAB......")), 1, 300, -1)
		n := newNeedle(literal{letters.Draw(r, "needle"), rapid.Bool().Draw(r, "fold")})
		p, content := n.pair, []byte(letters.Draw(r, "text"))
		for _, stop := range []int{skip(content, &p), skipWords(content, &p)} {
			for i := range stop {
				if content[i]|p.firstMask == p.first && content[i+p.gap]|p.secondMask == p.second {
					r.Fatalf("skipped to %d, past %d", stop, i)
				}
			}
		}
	})
}

func TestASievePassesNoRun(t *testing.T) {
	if !canSift() {
		return // none is made
	}
	servetest.Property(t, func(r *rapid.T) {
		letter := rapid.SampledFrom([]byte("abqQ1\xe1"))
		set := rapid.Custom(func(r *rapid.T) (s byteSet) {
			for _, b := range rapid.SliceOfN(letter, 1, 6).Draw(r, "members") {
				s.add(b)
			}
			return s
		})
		one := rapid.Map(rapid.SliceOfN(set, 1, maxRun), func(sets []byteSet) run { return sets })
		s := newSieve(rapid.SliceOfN(one, 1, lanes+2).Draw(r, "runs"))
		content := rapid.SliceOfN(letter, 100, 300).Draw(r, "text")
		want := len(content)
		for i, one := range s.runs {
			for start := range content {
				if one.starts(content[start:]) {
					want = min(want, start+s.anchors[i])
				}
			}
		}
		if got := s.index(content, 0); got != want {
			r.Fatalf("got %d, want %d", got, want)
		}
	})
}

func TestChoosesTheLiteralsThatNarrowMost(t *testing.T) {
	for expression, want := range map[string][]string{
		`func \w+Handler\(`: {"Handler("}, `(?i)Timeout`: {"timeout"}, `TODO|FIXME`: {"TODO", "FIXME"},
		`colou?r`: {"color", "colour"}, `\w+`: nil, `a|b*`: nil,
	} {
		pattern, err := Compile(expression, Options{})
		servetest.Must(t, err)
		var got []string
		for _, n := range pattern.needles {
			got = append(got, string(n.text))
		}
		servetest.Equal(t, got, want)
	}
}

func TestAnAutomatonThatIsFullStillFindsEveryLine(t *testing.T) {
	var content strings.Builder
	for i := range 3 * maxStates {
		fmt.Fprintf(&content, "%015b\n", i)
	}
	servetest.Equal(t, disagreement(t, `[1-9a-z]\w{12}$`, false, content.String()), "")
}

func TestPatternsThatSpanLines(t *testing.T) {
	const content = "one\r\ntwo two\r\nthree\r\nfour"
	for expression, want := range map[string][]string{
		`(?s)ne.*thr`: {"1:one\ntwo two\nthree"}, `[\s\S]{3}four`: {"3:three\nfour"}, `e\n`: {"1:one", "3:three"},
		`e\nt|o\nt`: {"1:one\ntwo two\nthree"}, `^three$[\r\n]+^f`: {"3:three\nfour"}, `one\s+two`: nil,
	} {
		pattern, err := Compile(expression, Options{})
		servetest.Must(t, err)
		servetest.Equal(t, scan(t, NewScanner(pattern), content), want)
	}
}

func TestReplacer(t *testing.T) {
	for _, c := range []struct {
		expression, template string
		options              Options
		before, after        string
	}{
		{"ld", "X", Options{Word: true}, "ld should ld,ld éld ldé ld_", "X should X,X éld ldé ld_"},
		{"a|ab", "<$0>", Options{Word: true}, "ab a abc", "<ab> <a> abc"},
		{"$a", "$1", Options{Word: true, Literal: true}, "$a $ab", "$1 $ab"},
		{`(\w)=(?P<v>\d)`, `$2x ${v} $v \1 $$1 $this \\1`, Options{}, "a=1", `1x 1 1 a $1 $this \\1`},
		{`\s+$`, "", Options{}, "a \r\n\r\nb\t\r\n", "a\r\n\r\nb\r\n"},
		{`^`, "> ", Options{}, "a\nb\n", "> a\n> b\n"},
		{"a\nb", "a\nx\nb", Options{Literal: true}, "a\r\nb\r\n", "a\r\nx\r\nb\r\n"},
	} {
		pattern, err := Compile(c.expression, c.options)
		servetest.Must(t, err)
		replacer, err := NewReplacer(pattern, c.template)
		servetest.Must(t, err)
		document := text.New(c.before)
		_, err = replacer.Apply(t.Context(), document)
		servetest.Must(t, err)
		servetest.Equal(t, document.Content(), c.after)
	}
}

func TestALineLongerThanTheBufferIsFoundOnceWhereverTheMatchIs(t *testing.T) {
	pattern, err := Compile("needle", Options{})
	servetest.Must(t, err)
	for at := range 600 {
		s := NewScanner(pattern)
		s.buf, s.longest = s.buf[:64:64], 256
		found := scan(t, s, "first\n"+strings.Repeat("x", at)+"needle"+strings.Repeat("x", 600-at)+"\nneedle\n")
		if len(found) != 2 || !strings.HasPrefix(found[0], "2:") || found[1] != "3:needle" {
			t.Fatalf("at %d: %q", at, found)
		}
	}
}
