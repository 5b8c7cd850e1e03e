package proxy

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"

	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/proxy/config"
)

// NeedsOf asks one of this project's servers what it needs of a container, under the settings of its entry.
func NeedsOf(ctx context.Context, spec config.Spec, environ settings.Environ) (serve.Needs, error) {
	var needs serve.Needs
	program, err := findOwn(spec.Own, environ)
	if err != nil {
		return needs, err
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, append([]string{"config", serve.NeedsQuery}, spec.Args...)...)
	cmd.Env = childEnvironment(spec, environ)
	cmd.Dir = spec.Dir
	cmd.Stderr = &stderr
	answer, err := cmd.Output()
	if err != nil {
		return needs, fmt.Errorf("%w: %s", err, strings.TrimSpace(stderr.String()))
	}
	return needs, json.Unmarshal(answer, &needs)
}
