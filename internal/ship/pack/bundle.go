package main

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"strings"

	"github.com/mcps/mcps/internal/mcp/settings"
)

// bundle returns the .mcpb file of one OS_ARCH: a zip of its files and a manifest.
func (r release) bundle(files fs.FS, target string) ([]byte, error) {
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	manifest, err := archive.Create("manifest.json")
	if err != nil {
		return nil, err
	}
	if _, err := manifest.Write(encode(r.manifest(target))); err != nil {
		return nil, err
	}
	if err := archive.AddFS(files); err != nil {
		return nil, err
	}
	err = archive.Close()
	return content.Bytes(), err
}

func (r release) manifest(target string) object {
	platform, _, _ := strings.Cut(target, "_")
	binary := "mcp-" + r.Name
	if platform == "windows" {
		platform = "win32"
		binary += ".exe"
	}
	env, fields := object{settings.FromForm: "true"}, object{}
	for _, s := range r.Settings {
		key := strings.ToLower(s.Name)
		env[s.Name] = "${user_config." + key + "}"
		fields[key] = formField(s)
	}
	return object{
		"manifest_version": "0.3", "name": "mcps-" + r.Name, "display_name": r.Name, "version": r.semanticVersion(),
		"description": r.Summary, "author": object{"name": "mcps"}, "license": "MIT",
		"server": object{
			"type": "binary", "entry_point": binary,
			"mcp_config": object{"command": "${__dirname}/" + binary, "args": []string{}, "env": env},
		},
		"tools_generated": true, // the settings choose them
		"compatibility":   object{"platforms": []string{platform}},
		"user_config":     fields,
	}
}

// formField is how the client asks for a setting.
func formField(s settings.Setting) object {
	field := object{"title": s.Name, "description": s.Help, "required": s.Required}
	if s.Boolean {
		field["type"] = "boolean"
		field["default"] = s.Default == "true"
		return field
	}
	field["type"] = "string"
	field["sensitive"] = s.Secret
	// Without a default the client would pass the placeholder itself. An empty value is an unset one.
	field["default"] = ""
	if s.Default != "" {
		field["description"] = s.Help + " Default: " + s.Default + "."
	}
	return field
}
