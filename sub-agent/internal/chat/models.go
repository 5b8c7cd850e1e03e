package chat

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/text/clip"
)

// commonAlias is what mudler/MCPs and many other programs ask for, so local servers often have a model under this name.
const commonAlias = "gpt-3.5-turbo"

// Models lists the names that the endpoint knows.
func (c *Client) Models(ctx context.Context) ([]string, error) {
	return c.models(ctx, c.Timeout)
}

func (c *Client) models(ctx context.Context, timeout time.Duration) ([]string, error) {
	var list struct{ Data []struct{ ID string } }
	err := c.web.JSON(ctx, httpclient.Request{Method: http.MethodGet, Path: httpclient.At("/models"), Timeout: timeout}, &list)
	var names []string
	for _, model := range list.Data {
		names = append(names, model.ID)
	}
	return names, err
}

// DefaultModel chooses a model where the user has named none. waiting is told of each pause for a busy server.
func (c *Client) DefaultModel(ctx context.Context, waiting func(why string)) (string, error) {
	var names []string
	err := c.withRetries(ctx, waiting, func(timeout time.Duration) (err error) {
		names, err = c.models(ctx, timeout)
		return err
	})
	refusal, refused := errors.AsType[*httpclient.Error](err)
	switch {
	case refused && refusal.Status == http.StatusNotFound:
		return commonAlias, nil // a server without a list has one model, whatever it is called
	case err != nil:
		return "", err
	case len(names) == 0:
		return "", errors.New("OPENAI_MODEL is not set, and the endpoint lists no model; install one there, or set OPENAI_MODEL")
	case len(names) == 1:
		return names[0], nil
	case slices.Contains(names, commonAlias) && !c.isOpenAI():
		return commonAlias, nil
	}
	return "", fmt.Errorf(`no model is chosen; give "model", or set OPENAI_MODEL, to one of: %s`,
		clip.Abbreviate(strings.Join(names, ", "), 1000))
}
