package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

func (c claude) credentialsFile() (string, error) {
	if json.Unmarshal([]byte(c.Credentials), new(map[string]any)) != nil {
		return "", errors.New("CLAUDE_CREDENTIALS is not a JSON object; give it the content of ~/.claude/.credentials.json")
	}
	folder := cmp.Or(c.environ.Get("CLAUDE_CONFIG_DIR"), filepath.Join(c.environ.Home(), ".claude"))
	return filepath.Join(folder, ".credentials.json"), nil
}

// writeCredentials leaves an existing file alone: it is a person's own, or holds tokens that the CLI has renewed.
func (c claude) writeCredentials() error {
	if c.Credentials == "" {
		return nil
	}
	path, err := c.credentialsFile()
	if err != nil {
		return err
	}
	if err := createPrivate(path, string(c.Credentials)); err != nil && !errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("CLAUDE_CREDENTIALS: %w", err)
	}
	return nil
}

func createPrivate(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	err = errors.Join(err, file.Close())
	if err != nil {
		os.Remove(path)
	}
	return err
}

func (c claude) checkCredentials(context.Context) (string, error) {
	path, err := c.credentialsFile()
	if _, missing := os.Stat(path); missing != nil {
		return "the first session will write " + path, err
	}
	return path + " exists, and is used in place of CLAUDE_CREDENTIALS", nil
}
