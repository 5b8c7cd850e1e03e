package runs

import (
	"cmp"
	"debug/buildinfo"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/system/proc"
)

// maxOwnSize spares the real CLIs, which are far larger, a search for Go's build record.
const maxOwnSize = 64 << 20

// Program returns the path of the CLI. This server's binary has the same name, and is passed over.
func (m *Manager) Program() (string, error) {
	name := cmp.Or(m.Binary, m.CLI.Name)
	var found []string
	if m.Binary == "" && m.UsualPath != "" {
		if path, err := proc.LookPath(m.UsualPath, "", nil); err == nil {
			found = append(found, path)
		}
	}
	for folder := range strings.SplitSeq(m.Environ.Get("PATH"), string(filepath.ListSeparator)) {
		if path, err := proc.LookPath(name, "", settings.Environ{"PATH=" + folder}); err == nil {
			found = append(found, path)
		}
	}
	for _, path := range found {
		if !isThisServer(path) {
			return path, nil
		}
	}
	advice := fmt.Sprintf("install the CLI (npm install -g %s), or set %sBINARY to its path", m.Package, m.Prefix)
	if len(found) > 0 {
		return "", fmt.Errorf("%s is this MCP server itself, not the %s CLI; %s", found[0], m.CLI.Name, advice)
	}
	return "", fmt.Errorf("the program %s was not found, or is not executable; %s", name, advice)
}

// isThisServer also knows a copy, and another version.
func isThisServer(path string) bool {
	if info, err := os.Stat(path); err != nil || info.Size() > maxOwnSize {
		return false
	}
	own, ok := debug.ReadBuildInfo()
	other, err := buildinfo.ReadFile(path)
	return ok && err == nil && other.Path == own.Path
}
