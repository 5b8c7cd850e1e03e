package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/mcp/settings"
)

// A home is a real Home Assistant, with its demo devices and those of a suite.
type home struct {
	URL  string
	User string // an ordinary user's token

	cmd *exec.Cmd
}

func startHome(ctx context.Context, configFolder, devices string, environ settings.Environ) (*home, error) {
	programs, err := install(ctx, "homeassistant", environ)
	if err != nil {
		return nil, err
	}
	python := filepath.Join(programs, "python")
	cmd := exec.CommandContext(ctx, python, "homeassistant/testdata/start.py", configFolder, devices)
	var log strings.Builder
	cmd.Stderr = &log
	// It ends when its input does, so it cannot outlive this program.
	if _, err := cmd.StdinPipe(); err != nil {
		return nil, err
	}
	ready, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	h := &home{cmd: cmd}
	if err := json.NewDecoder(ready).Decode(h); err != nil {
		h.stop()
		return nil, fmt.Errorf("starting Home Assistant: %w\n%s", err, log.String())
	}
	return h, nil
}

// addEntities adds those that stay as they are until someone changes them, which sensors do not.
func (h *home) addEntities(ctx context.Context, things state) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, h.URL+"/api/states", nil)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+h.User)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	var entities []struct {
		ID         string `json:"entity_id"`
		State      string
		Attributes map[string]any
	}
	if err := json.NewDecoder(response.Body).Decode(&entities); err != nil {
		return fmt.Errorf("reading Home Assistant's states (%s): %w", response.Status, err)
	}
	for _, e := range entities {
		domain, _, _ := strings.Cut(e.ID, ".")
		if !slices.Contains(strings.Fields("light switch lock fan climate cover valve vacuum media_player todo"), domain) {
			continue
		}
		parts := []string{e.State}
		for name := range strings.FieldsSeq("brightness current_position percentage volume_level is_volume_muted media_track temperature") {
			parts = append(parts, fmt.Sprintf("%s=%v", name, e.Attributes[name]))
		}
		things["entity:"+e.ID] = strings.Join(parts, " ")
	}
	return nil
}

func (h *home) stop() {
	_ = h.cmd.Process.Signal(os.Kill) // it may have ended already
	_ = h.cmd.Wait()
}
