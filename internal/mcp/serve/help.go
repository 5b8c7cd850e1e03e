package serve

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"strings"
	"text/tabwriter"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/internal/mcp/clients"
	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/mcp/tool"
)

// version is set by the linker.
var version string

func currentVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version
	}
	return "dev"
}

func (s Server[Config]) printHelp(out io.Writer) {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	defer w.Flush()
	fmt.Fprintf(w, `%s: %s

Commands:
  (none)	Serve MCP on stdin and stdout.
  --http ADDR	Serve it over HTTP instead.
  tools	List the tools and their arguments.
  call TOOL key=value ...	Run one call. Also takes a JSON object, or - to read one.
  doctor [--call]	Check the settings and whatever the server needs; then make one harmless call.
  config CLIENT [--docker [FOLDER...]]	Print an entry for %s.
    --write, --remove	Put it into the client's file, or take it out. A backup is left.
    --file PATH	Name that file.
    --with-secrets	Write the values of secrets too.
  describe	Print the summary and the settings as JSON.
`, s.Name, s.Summary, strings.Join(clients.Names(), ", "))
	for _, c := range s.Commands {
		fmt.Fprintf(w, "  %s\t%s\n", strings.TrimSpace(c.Name+" "+c.Args), c.Help)
	}
	fmt.Fprint(w, "  --help, --version\tPrint this text, or the version.\n\nSettings, from the environment:\n")
	for _, setting := range s.Settings() {
		fmt.Fprintf(w, "  %s\t%s%s\n", setting.Name, setting.Help, settingNotes(setting))
	}
}

// A Description is what the describe command prints. Packages are made from it.
type Description struct {
	Name     string             `json:"name"`
	Summary  string             `json:"summary"`
	Settings []settings.Setting `json:"settings"`
}

func (s Server[Config]) describe() Description {
	return Description{s.Name, s.Summary, s.Settings()}
}

func settingNotes(s settings.Setting) string {
	var notes string
	if s.Required {
		notes += " Required."
	}
	if s.Default != "" {
		notes += " Default: " + s.Default + "."
	}
	if others := s.OtherNames(); len(others) > 0 {
		notes += " Also " + strings.Join(others, ", ") + "."
	}
	return notes
}

func (in *instance[Config]) listTools(ctx context.Context, p Process) error {
	if len(p.Args) > 0 {
		return usagef("tools takes no arguments")
	}
	h, err := in.open()
	if err != nil {
		return err
	}
	if h.app.learnsTools() {
		if err := awaitTools(ctx, h); err != nil {
			return errors.Join(err, h.close())
		}
	}
	w := tabwriter.NewWriter(p.Stdout, 0, 0, 2, ' ', 0)
	for _, t := range h.Tools() {
		fmt.Fprintf(w, "%s: %s\n", t.Name, t.Description)
		printArguments(w, t.Input, "  ")
		fmt.Fprintln(w)
	}
	w.Flush()
	return h.close()
}

// awaitTools starts a server and asks for its list as a client would, which gives it the time to learn its tools.
func awaitTools(ctx context.Context, h *Host) error {
	if err := h.start(ctx); err != nil {
		return err
	}
	serverEnd, clientEnd := mcp.NewInMemoryTransports()
	if _, err := h.MCP.Connect(ctx, serverEnd, nil); err != nil {
		return err
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "tools"}, nil).Connect(ctx, clientEnd, nil)
	if err != nil {
		return err
	}
	defer session.Close()
	_, err = session.ListTools(ctx, nil)
	return err
}

func printArguments(w io.Writer, s *tool.Schema, indent string) {
	for _, p := range s.Properties {
		fmt.Fprintf(w, "%s%s\t%s\t%s\n", indent, p.Name, p.Signature(), p.Description())
		printArguments(w, p, indent+"  ")
		if p.Type == "array" {
			printArguments(w, p.Items, indent+"  ")
		}
	}
}
