package main

import (
	"context"
	"fmt"
	"net/http"

	"github.com/mcps/mcps/internal/document/picture"
	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/note"
)

func (h *handlers) getCameraImage(ctx context.Context, in stateArgs) (tool.Content, error) {
	v, err := h.newView(ctx)
	if err != nil {
		return tool.Content{}, err
	}
	s, err := v.EntityOf(ctx, in.ID, "camera", "image")
	if err != nil {
		return tool.Content{}, err
	}
	if !s.Available() {
		return tool.Content{}, fmt.Errorf("%s is unavailable, so its device is off the network or without power", s.ID)
	}
	data, err := h.HA.Picture(ctx, s.ID)
	if status := httpclient.Status(err); status == http.StatusNotFound || status >= http.StatusInternalServerError {
		return tool.Content{}, fmt.Errorf("%s gave no picture (HTTP %d); it may be turned off or unreachable", s.ID, status)
	}
	if err != nil {
		return tool.Content{}, err
	}
	content, err := picture.Fit(data)
	if err != nil {
		return tool.Content{}, fmt.Errorf("cannot show what %s sent: %w", s.ID, err)
	}
	content.Text = note.Join(v.Notes.String(), s.ID+": "+content.Text)
	return content, nil
}
