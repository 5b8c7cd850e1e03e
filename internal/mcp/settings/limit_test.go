package settings_test

import (
	"fmt"
	"testing"

	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestALimitThatWouldNotHoldEndsTheStart(t *testing.T) {
	var c struct {
		Roots []settings.Path `env:"SOME_ROOTS" is:"limit"`
	}
	for entry, want := range map[string]string{
		"SOME_ROOTS=": "blank", "SOME_ROOTS= ,": "blank", "SOME_ROOT=/a": "did you mean SOME_ROOTS", "some_roots=/a": "did you mean",
	} {
		_, err := settings.Load(&c, []string{entry})
		servetest.Contains(t, fmt.Sprint(err), want)
	}
	for _, env := range [][]string{nil, {"SOME_ROOTS=/a"}, {"SOME_ROOTS=", settings.FromForm + "=true"}} {
		_, err := settings.Load(&c, env)
		servetest.Must(t, err)
	}
}
