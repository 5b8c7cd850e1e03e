// Cua is an MCP server that gives a model a desktop and a browser.
package main

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mcps/mcps/cua/internal/browser"
	"github.com/mcps/mcps/cua/internal/desktop"
	"github.com/mcps/mcps/cua/internal/keys"
	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/proc"
	"github.com/mcps/mcps/internal/system/protect"
	"github.com/mcps/mcps/internal/system/roots"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/internal/text/hostname"
)

type config struct {
	Computer     bool            `env:"CUA_ENABLE_COMPUTER"     default:"true"        is:"strict" help:"Offer computer_use."`
	Browser      bool            `env:"CUA_ENABLE_BROWSER"      default:"true"        is:"strict" help:"Offer the browser tools."`
	Tools        []string        `env:"CUA_TOOLS"                                     is:"limit" help:"Offer only these tools, comma-separated, or all."`
	TextOnly     bool            `env:"CUA_TEXT_ONLY"                                             help:"Never return a picture, for a model without vision."`
	AllowPrivate bool            `env:"CUA_ALLOW_PRIVATE_URLS"                                    help:"Let the browser reach this machine and private networks."`
	ReadyTimeout time.Duration   `env:"CUA_READY_TIMEOUT"       default:"60s"                     help:"How long the display and the browser may each take to start."                                               min:"0.001"`
	Timeout      time.Duration   `env:"CUA_BROWSER_TIMEOUT"     default:"30s"                     help:"How long a browser call may take; a site gets half of it to answer."                                        min:"1"`
	Headless     bool            `env:"CUA_HEADLESS"                                              help:"Hide the browser even if there is a display."`
	Remote       string          `env:"CUA_CDP_URL" help:"Use your own running Chrome, at an address such as http://127.0.0.1:9222."`
	Chrome       settings.Path   `env:"CUA_CHROME_PATH" mount:"nothing"                                           help:"The browser; else google-chrome, chromium, chromium-browser or brave-browser."`
	ChromeArgs   string          `env:"CUA_CHROME_ARGS"                                           help:"Further flags for the browser."`
	Profile      settings.Path   `env:"CUA_BROWSER_PROFILE_DIR" mount:"writable"                                   help:"Where cookies and logins are kept; else dante-browser-profile in the user's cache folder."`
	Downloads    settings.Path   `env:"CUA_DOWNLOAD_DIR" mount:"writable"        default:"~/Downloads"             help:"Where downloads go."`
	Uploads      []settings.Path `env:"CUA_UPLOAD_ROOTS"                              is:"limit" help:"Offer browser_upload, for files in these folders."`
	Developer    bool            `env:"CUA_DEVELOPER_TOOLS"                                       help:"Offer browser_console, browser_requests, browser_evaluate and browser_resize, and screenshots of a whole page or an element."`
	Driver       string          `env:"CUA_DRIVER_CMD"                                            help:"Accepted, with no effect."`
}

func main() { serve.Main(server()) }

func server() serve.Server[config] {
	return serve.Server[config]{
		Name: "cua", Summary: "Gives a model a real desktop and a real browser.", Setup: setup,
		Docker:     serve.Docker{Args: []string{"-p", "127.0.0.1:6901:6901", "-v", "mcps-cua:/home/cua/Downloads"}},
		OlderNames: map[string]string{"MCP_LOG_LEVEL": "COGITO_LOG_LEVEL", "MCP_LOG_FORMAT": "LOG_FORMAT"},
		Trial:      []string{"browser_snapshot"},
	}
}

type cua struct {
	config
	limit     clip.Limit
	guard     *keys.Guard
	hosts     []hostname.Pattern
	protected *protect.List
	desktop   *desktop.Desktop
	browser   *browser.Browser
	uploads   *roots.Roots
}

func setup(given config, env serve.Env) (serve.App, error) {
	if !given.Computer && !given.Browser {
		return serve.App{}, errors.New("CUA_ENABLE_COMPUTER and CUA_ENABLE_BROWSER are both false, which leaves no tool")
	}
	runner := new(proc.Runner)
	// Chromium and Qt show their widgets only when told to.
	children := append(env.Environ.ForChild("VNC_PW", "NO_AT_BRIDGE"), "ACCESSIBILITY_ENABLED=1", "QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1")
	screen := desktop.Options{
		Display:      env.Environ.Get("DISPLAY"),
		Environ:      children,
		ReadyTimeout: given.ReadyTimeout,
		Runner:       runner,
		Log:          env.Log,
	}
	c := &cua{config: given, limit: env.Limit, guard: keys.NewGuard(), desktop: desktop.New(screen)}
	c.hosts = env.Common.Hosts
	c.protected = env.Protected
	chrome, err := c.browserOptions(screen)
	if err != nil {
		return serve.App{}, err
	}
	c.uploads, err = roots.Open("CUA_UPLOAD_ROOTS", given.Uploads, env.Environ)
	if err != nil {
		return serve.App{}, err
	}
	c.browser = browser.New(chrome)
	tools, err := c.tools()
	return serve.App{Tools: tools, Simple: c.simpleTools, Checks: c.checks(screen, chrome), Close: func() error {
		c.browser.Close()
		c.desktop.Close()
		return errors.Join(c.uploads.Close(), runner.Close())
	}}, err
}

func (c *cua) tools() ([]tool.Tool, error) {
	tools, err := tool.Select(append([]tool.Tool{c.computerTool()}, c.browserTools()...), "CUA_TOOLS", c.Tools)
	return slices.DeleteFunc(tools, func(t tool.Tool) bool {
		if t.Name == "computer_use" {
			return !c.Computer
		}
		return !c.Browser || c.TextOnly && t.Name == "browser_vision"
	}), err
}

func (c *cua) browserOptions(screen desktop.Options) (browser.Options, error) {
	args, err := proc.Split(c.ChromeArgs)
	if err != nil {
		return browser.Options{}, fmt.Errorf("CUA_CHROME_ARGS: %w", err)
	}
	cache := cmp.Or(screen.Environ.Get("XDG_CACHE_HOME"), filepath.Join(screen.Environ.Home(), ".cache"))
	o := browser.Options{
		Program: string(c.Chrome), Args: args,
		Profile: cmp.Or(string(c.Profile), filepath.Join(cache, "dante-browser-profile")), SpareProfile: c.Profile == "",
		Guard:   httpclient.Guard{AllowPrivate: c.AllowPrivate, Setting: "CUA_ALLOW_PRIVATE_URLS", Hosts: c.hosts},
		Environ: screen.Environ, Runner: screen.Runner, ReadyTimeout: c.ReadyTimeout, Timeout: c.Timeout,
		Unguarded: c.AllowPrivate && len(c.hosts) == 0, Console: c.Developer, Uploads: len(c.Uploads) > 0,
	}
	if screen.Display != "" && !c.Headless {
		o.Display = c.desktop.Ready
	}
	o.Remote, err = debuggingAddress(c.Remote)
	if err != nil {
		return o, err
	}
	o.Downloads, err = filepath.Abs(string(c.Downloads))
	return o, err
}

// debuggingAddress reads CUA_CDP_URL. It is nil if that is unset.
func debuggingAddress(text string) (address *url.URL, err error) {
	if text == "" {
		return address, nil
	}
	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	address, err = url.Parse(text)
	if err != nil || address.Hostname() == "" || !slices.Contains([]string{"http", "https", "ws", "wss"}, address.Scheme) {
		return nil, errors.New("CUA_CDP_URL must be an http or ws address, such as http://127.0.0.1:9222")
	}
	return address, nil
}
