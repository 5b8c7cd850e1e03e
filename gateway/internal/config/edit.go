package config

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v3"

	"github.com/mcps/mcps/internal/store/safefile"
	"github.com/mcps/mcps/internal/text/configfile"
)

// AddKey adds a key with the given hash, and leaves the rest of the file as its owner wrote it.
func AddKey(path, name, hash string) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	top, err := configfile.Parse(path, content)
	if err != nil {
		return err
	}
	text := bytes.TrimPrefix(content, []byte("\ufeff"))
	mark := content[:len(content)-len(text)]
	if document, err := hujson.Parse(text); err == nil {
		text = withKeyInJSON(document, name, hash)
	} else {
		text = withKeyInYAML(text, top, name, hash)
	}
	content = slices.Concat(mark, text)
	// The entry was put in as text, so the proof is that the file now reads as before, with that key.
	after, err := configfile.Parse(path, content)
	if err != nil || !addsOnly(top, after, name, hash) {
		return errors.New("its layout is not one that can be added to safely")
	}
	return safefile.Write(path, content, 0o600)
}

func withKeyInJSON(document hujson.Value, name, hash string) []byte {
	entry := fmt.Sprintf(`{"token": %q}`, hash)
	patch := fmt.Sprintf(`[{"op": "add", "path": "/keys/%s", "value": %s}]`, name, entry)
	if document.Find("/keys") == nil {
		patch = fmt.Sprintf(`[{"op": "add", "path": "/keys", "value": {%q: %s}}]`, name, entry)
	}
	_ = document.Patch([]byte(patch)) // a failure leaves the key out, which the caller sees
	return document.Pack()
}

func withKeyInYAML(content []byte, top *yaml.Node, name, hash string) []byte {
	newline := "\n"
	if bytes.Contains(content, []byte("\r\n")) {
		newline = "\r\n"
	}
	lines := strings.SplitAfter(strings.TrimRight(string(content), "\r\n")+newline, "\n")
	indent, at := "  ", len(lines)
	heading := "keys:" + newline
	for pair := range slices.Chunk(top.Content, 2) {
		if pair[0].Value == "keys" {
			at = min(pair[0].Line, len(lines))
			heading = ""
			if len(pair[1].Content) > 0 {
				indent = strings.Repeat(" ", max(0, pair[1].Content[0].Column-1))
			}
		}
	}
	entry := fmt.Sprintf("%s%s%q: {token: %q}%s", heading, indent, name, hash, newline)
	return []byte(strings.Join(slices.Insert(lines, at, entry), ""))
}

func addsOnly(before, after *yaml.Node, name, hash string) bool {
	var want, got map[string]any
	if before.Decode(&want) != nil || after.Decode(&got) != nil {
		return false
	}
	keys, _ := want["keys"].(map[string]any)
	if keys == nil {
		keys = map[string]any{}
	}
	keys[name] = map[string]any{"token": hash}
	want["keys"] = keys
	return reflect.DeepEqual(want, got)
}
