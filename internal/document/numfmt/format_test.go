package numfmt

import (
	"math"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestNumber(t *testing.T) {
	for _, c := range []struct {
		code  string
		value float64
		want  string
	}{
		{"0.00", 1.005, "1.01"}, {"0.0", -0.01, "0.0"}, {"0.0E+00", 9.99, "1.0E+01"}, {"0.0E+00", 0.0012, "1.2E-03"},
		{"General", 1e21, "1E+21"}, {`General" kg"`, -2.5, "-2.5 kg"}, {"?/4", 1.5, "6/4"}, {";;;", 7, ""},
		{"yyyy-mm-dd", 1, "1900-01-01"}, {"yyyy-mm-dd", 61, "1900-03-01"}, {"yyyy-mm-dd", -1, "-1"}, {"yyyy", 1e9, "1000000000"},
		{"h:mm", 0.999999, "0:00"}, {"h:mm AM/PM", 0, "12:00 AM"}, {"[h]:mm", -1.5, "-36:00"},
		{BuiltIn(14), 45688, "2025-01-31"}, {BuiltIn(31), 45688, "2025-01-31"}, {BuiltIn(200), 0.5, "0.5"},
	} {
		servetest.Equal(t, c.code+" "+Parse(c.code).Number(c.value, false), c.code+" "+c.want)
	}
	servetest.Equal(t, Parse("yyyy-mm-dd").Number(0, true), "1904-01-01")
	servetest.Equal(t, Parse(`0;0;0;"<"@">"`).Text("a"), "<a>")
}

func TestAShownNumberIsTheNearest(t *testing.T) {
	servetest.Property(t, func(r *rapid.T) {
		value := rapid.Float64Range(-1e9, 1e9).Draw(r, "value")
		places := rapid.IntRange(1, 4).Draw(r, "places")
		shown := Parse("#,##0."+strings.Repeat("0", places)).Number(value, false)
		back, err := strconv.ParseFloat(strings.ReplaceAll(shown, ",", ""), 64)
		if err != nil || math.Abs(back-value) > 0.51*math.Pow10(-places) {
			r.Fatalf("shown as %s", shown)
		}
	})
}

func FuzzNumber(f *testing.F) {
	f.Add(`[>9]#,##0.0,E+0%;[$€-407]d.m.yy h:mm:ss.00 A/P;# ?/8_);@`, 45688.5)
	f.Fuzz(func(t *testing.T, code string, value float64) {
		if shown := Parse(code).Number(value, false); utf8.ValidString(code) && !utf8.ValidString(shown) {
			t.Errorf("a character was split: %q", shown)
		}
	})
}
