package proxy

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/mcp/serve"
)

const doctorWait = 25 * time.Second

// Checks connects to each server, for doctor.
func (p *Pool) Checks() []serve.Check {
	var checks []serve.Check
	for _, s := range p.Servers() {
		checks = append(checks, serve.Check{Name: s.Name, Run: func(ctx context.Context) (string, error) {
			if s.Disabled {
				return "disabled", nil
			}
			p.Ready(ctx, doctorWait)
			instance, err := s.For("")
			if err != nil {
				return "not tried, as it runs only with a caller's own variables", nil //nolint:nilerr // The entry is sound.
			}
			select {
			case <-instance.tried:
			case <-ctx.Done():
			}
			catalogue := instance.Status().Catalogue
			if len(catalogue.Mistakes) > 0 || catalogue.Lack != "" {
				return "", errors.New(catalogue.problems())
			}
			finding := fmt.Sprintf(
				"%d tools, %d prompts, %d resources",
				len(catalogue.Tools),
				len(catalogue.Prompts),
				len(catalogue.Resources),
			)
			if len(catalogue.Remarks) > 0 {
				finding += "; " + catalogue.problems()
			}
			if len(s.Ignored) > 0 {
				finding += "; these keys have no effect: " + strings.Join(s.Ignored, ", ")
			}
			return finding, instance.ErrFor(ctx)
		}})
	}
	return checks
}
