package main

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/mcps/mcps/internal/mcp/settings"
)

const registrySchema = "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json"

// registryEntry is the server.json that the MCP registry takes.
func (r release) registryEntry(packages []object) object {
	return object{
		"$schema": registrySchema, "name": r.namespace + "/" + r.Name, "title": r.Name, "description": r.Summary,
		"version": r.semanticVersion(), "packages": packages,
	}
}

func (r release) registryPackage(fileName string, bundle []byte) object {
	identifier := fileName
	if r.url != "" {
		identifier = strings.TrimSuffix(r.url, "/") + "/" + fileName
	}
	var variables []object
	for _, s := range r.Settings {
		variables = append(variables, registryVariable(s))
	}
	return object{
		"registryType": "mcpb", "identifier": identifier, "fileSha256": fmt.Sprintf("%x", sha256.Sum256(bundle)),
		"transport": object{"type": "stdio"}, "environmentVariables": variables,
	}
}

func registryVariable(s settings.Setting) object {
	variable := object{"name": s.Name, "description": s.Help, "isRequired": s.Required, "isSecret": s.Secret}
	if s.Boolean {
		variable["format"] = "boolean"
	}
	if s.Default != "" {
		variable["default"] = s.Default
	}
	if s.Enum != nil {
		variable["choices"] = s.Enum
	}
	return variable
}
