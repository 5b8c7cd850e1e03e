package settings_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/testing/servetest"
)

type config struct {
	Count   int             `env:"COUNT,OLD_COUNT" default:"5" min:"1" max:"9"`
	Timeout time.Duration   `env:"TIMEOUT" default:"30"`
	On      bool            `env:"ON"`
	Mode    string          `env:"MODE" enum:"fast,safe" is:"strict"`
	Folders []settings.Path `env:"FOLDERS"`
	URL     settings.URL    `env:"URL" default:"https://service.example"`
	Key     settings.Secret `env:"KEY" is:"required"`
}

func load(t *testing.T, env ...string) (config, settings.Report) {
	t.Helper()
	var c config
	report, err := settings.Load(&c, env)
	servetest.Must(t, err)
	return c, report
}

func TestValuesAreReadAsPeopleTypeThem(t *testing.T) {
	c, report := load(
		t,
		"HOME=/home/u",
		"OLD_COUNT= 7\r",
		"TIMEOUT=1.5",
		"ON=Yes",
		"MODE=SAFE",
		"FOLDERS=~/a, /b c,",
		"URL=HTTP://u:hunter22@h/p/",
		"KEY=k \n",
	)
	servetest.Equal(
		t,
		c,
		config{7, 1500 * time.Millisecond, true, "safe", []settings.Path{"/home/u/a", "/b c"}, "http://u:hunter22@h/p", "k "},
	)
	servetest.Equal(t, len(report.Warnings)+len(report.Unusable), 0)
	servetest.Contains(t, strings.Join(report.Secrets, "|"), "hunter22", "k ")
}

func TestWhatAMalformedValueCosts(t *testing.T) {
	c, report := load(t, "COUNT=10", "TIMEOUT=soon", "URL=service.example")
	servetest.Equal(t, []any{c.Count, c.Timeout}, []any{5, 30 * time.Second})
	servetest.Contains(t, errors.Join(report.Warnings...).Error(), "COUNT must be at most 9", "TIMEOUT must be seconds")
	servetest.Contains(t, errors.Join(report.Unusable...).Error(), "URL must be a URL", "KEY is not set")
	if _, err := settings.Load(&c, []string{"MODE=saef"}); err == nil {
		t.Error("a strict setting fell back")
	}
}

func TestAListSurvivesAnySpacing(t *testing.T) {
	servetest.Property(t, func(r *rapid.T) {
		want := rapid.SliceOfN(rapid.SampledFrom([]settings.Path{"a", "b c", "/é"}), 1, 5).Draw(r, "items")
		var typed strings.Builder
		for _, item := range want {
			typed.WriteString(string(item) + rapid.StringMatching(`\s*,[\s,]*`).Draw(r, "separator"))
		}
		c, _ := load(t, "FOLDERS="+typed.String())
		servetest.Equal(t, c.Folders, want)
	})
}

func FuzzLoad(f *testing.F) {
	f.Add("5m")
	f.Fuzz(func(t *testing.T, value string) {
		c, _ := load(t, "COUNT="+value, "TIMEOUT="+value, "URL="+value, "FOLDERS="+value)
		if c.Count < 1 || c.Count > 9 || c.Timeout < 0 || !strings.HasPrefix(string(c.URL), "http") {
			t.Errorf("%q gave %+v", value, c)
		}
	})
}

func TestChildrenDoNotInheritTheServersSettings(t *testing.T) {
	servetest.Equal(t, settings.Environ{"MCP_TOOLS=a", "KEY=k", "PATH=p"}.ForChild("KEY"), settings.Environ{"PATH=p"})
}
