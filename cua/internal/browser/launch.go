package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/target"
	"golang.org/x/net/http/httpproxy"

	"github.com/mcps/mcps/cua/internal/devtools"
	"github.com/mcps/mcps/cua/internal/proxy"
	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/store/filelock"
	"github.com/mcps/mcps/internal/system/background"
	"github.com/mcps/mcps/internal/system/proc"
	"github.com/mcps/mcps/internal/text/clip"
)

// exitTime is how long Chromium has to save its profile.
const exitTime = 1500 * time.Millisecond

func launch(ctx context.Context, o Options) (_ *chrome, err error) {
	if o.Display != nil {
		if err := o.Display(ctx); err != nil {
			return nil, fmt.Errorf("%w; CUA_HEADLESS=true runs the browser without one", err)
		}
	}
	ctx, cancel := context.WithTimeoutCause(ctx, o.ReadyTimeout, errors.New("it was not ready within CUA_READY_TIMEOUT"))
	defer cancel()
	program, err := findProgram(o)
	if err != nil {
		return nil, err
	}
	c := newChrome(o)
	defer func() {
		if err != nil {
			c.stop()
		}
	}()
	profile, err := c.claimProfile(ctx)
	if err != nil {
		return nil, fmt.Errorf("CUA_BROWSER_PROFILE_DIR cannot be used: %w", err)
	}
	env := func(name string) string { return cmp.Or(o.Environ.Get(name), o.Environ.Get(strings.ToLower(name))) }
	upstream := httpproxy.Config{HTTPProxy: env("HTTP_PROXY"), HTTPSProxy: env("HTTPS_PROXY"), NoProxy: env("NO_PROXY")}
	guarded, err := proxy.Start(o.Guard, upstream.ProxyFunc())
	if err != nil {
		return nil, err
	}
	c.failure = guarded.Failure
	c.cleanups = append(c.cleanups, guarded.Close)
	stderr := proc.NewCapture(8192)
	args := slices.Concat([]string{program}, flags(o, profile, guarded.URL), o.Args, []string{"about:blank"})
	process, err := c.start(ctx, args, stderr)
	if err != nil {
		return nil, err
	}
	if err := c.handshake(ctx); err != nil {
		process.Stop()
		said := stderr.Text(8192).Text
		if strings.Contains(said, "No usable sandbox") || strings.Contains(said, "SUID sandbox") {
			return nil, errors.New("the browser has no usable sandbox here; " +
				"install chromium-sandbox, or do without one by CUA_CHROME_ARGS=--no-sandbox")
		}
		//nolint:errorlint // the cause is only to be read
		return nil, fmt.Errorf("%s did not start: %v. %s", program, err, clip.Tail(said, 800))
	}
	return c, nil
}

func findProgram(o Options) (string, error) {
	if o.Program != "" {
		path, err := proc.LookPath(o.Program, "", o.Environ)
		if err != nil {
			return "", fmt.Errorf("CUA_CHROME_PATH: %w", err)
		}
		return path, nil
	}
	for _, name := range []string{"google-chrome", "chromium", "chromium-browser", "brave-browser"} {
		for _, place := range []string{name, "/usr/bin/" + name} {
			if path, err := proc.LookPath(place, "", o.Environ); err == nil {
				return path, nil
			}
		}
	}
	return "", errors.New("no browser was found; install the package chromium, or set CUA_CHROME_PATH")
}

func flags(o Options, profile, proxyURL string) []string {
	flags := []string{
		"--remote-debugging-pipe", "--user-data-dir=" + profile,
		// Every request goes through the guard: none past it to loopback, and none over UDP.
		"--proxy-server=" + proxyURL, "--proxy-bypass-list=<-loopback>", "--disable-quic",
		"--webrtc-ip-handling-policy=disable_non_proxied_udp", "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
		// No traffic of its own.
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-breakpad",
		"--disable-features=Translate,MediaRouter,OptimizationHints,AutofillServerCommunication,HttpsUpgrades," +
			"PasswordLeakDetection,WebUIOmniboxPopup,WebUIOmniboxAimPopup",
		// Nothing that waits for a person.
		"--no-first-run", "--no-default-browser-check", "--disable-auto-reload", "--disable-infobars", "--password-store=basic",
		"--hide-crash-restore-bubble", "--disable-hang-monitor", "--disable-search-engine-choice-screen",
		// A page runs at full speed under other windows, and is loaded anew on the way back.
		"--disable-backgrounding-occluded-windows", "--disable-renderer-backgrounding", "--disable-background-timer-throttling",
		"--disable-back-forward-cache", "--disable-smooth-scrolling", "--disable-gpu", "--disable-dev-shm-usage",
	}
	if os.Geteuid() == 0 { // it refuses to run otherwise
		flags = append(flags, "--no-sandbox")
	}
	if o.Display == nil {
		return append(flags, "--headless", "--window-size=1280,900")
	}
	return append(flags, "--start-maximized", "--ozone-platform=x11", "--force-renderer-accessibility")
}

// claimProfile returns the profile's folder, which is ours until stop.
func (c *chrome) claimProfile(ctx context.Context) (string, error) {
	if c.Profile != "" {
		err := os.MkdirAll(c.Profile, 0o700)
		var release func()
		if err == nil {
			release, err = filelock.New(filepath.Join(c.Profile, "cua.lock")).Try(ctx)
		}
		if err == nil {
			c.cleanups = append(c.cleanups, release)
			return c.Profile, dropForeignLock(c.Profile)
		}
		if !c.SpareProfile {
			return "", err
		}
		c.note("The usual profile is in use or unwritable, so this browser has a temporary one, without its logins.")
	}
	folder, err := os.MkdirTemp("", "cua-profile-")
	c.cleanups = append(c.cleanups, func() { os.RemoveAll(folder) })
	return folder, err
}

// dropForeignLock removes the lock that a killed container leaves in a volume, which Chromium would honour for ever.
func dropForeignLock(profile string) error {
	lock := filepath.Join(profile, "SingletonLock")
	host, _ := os.Hostname()
	if owner, _ := os.Readlink(lock); owner != "" && !strings.HasPrefix(owner, host+"-") {
		return os.Remove(lock)
	}
	return nil
}

// withUTF8 makes up for a client that passes on no locale, without which Chromium drops files whose names are not ASCII.
func withUTF8(environ settings.Environ) settings.Environ {
	locale := cmp.Or(environ.Get("LC_ALL"), environ.Get("LC_CTYPE"), environ.Get("LANG"))
	if locale != "" && locale != "C" && locale != "POSIX" {
		return environ
	}
	return slices.Concat(environ, settings.Environ{"LC_ALL=", "LC_CTYPE=C.UTF-8"})
}

func (c *chrome) start(ctx context.Context, args []string, stderr *proc.Capture) (*proc.Process, error) {
	theirIn, ourOut, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirIn.Close()
	ourIn, theirOut, err := os.Pipe()
	if err != nil {
		ourOut.Close()
		return nil, err
	}
	defer theirOut.Close()
	c.root = devtools.Session{Conn: devtools.New(ourIn, ourOut)}
	c.listen()
	background.Go(func() { c.root.Conn.Serve() })
	c.cleanups = append(c.cleanups, c.root.Conn.Close)
	process, err := c.Runner.Start(context.WithoutCancel(ctx), proc.Command{
		Args: args, Env: withUTF8(c.Environ), Stderr: stderr, ExtraFiles: []*os.File{theirIn, theirOut}, Leftovers: proc.StopLeftovers,
	})
	if err != nil {
		return nil, err
	}
	c.cleanups = append(c.cleanups, func() {
		devtools.Send(c.root, cdpbrowser.Close, cdp.Empty{})
		select {
		case <-process.Done():
		case <-time.After(exitTime):
			process.Kill()
		}
	})
	return process, nil
}

func (c *chrome) handshake(ctx context.Context) error {
	version, err := devtools.Call(ctx, c.root, cdpbrowser.GetVersion, cdp.Empty{})
	if err != nil {
		return err
	}
	c.version = version.Product
	devtools.Send(c.root, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{
		Behavior: cdpbrowser.SetDownloadBehaviorBehaviorAllowAndName, DownloadPath: c.Downloads, EventsEnabled: new(true),
	})
	devtools.Send(c.root, target.SetAutoAttach, autoAttach())
	return c.await(ctx, c.ReadyTimeout, func() bool { return c.current != nil })
}

// alive reports whether the browser's own process answers, which no page can keep it from.
func (c *chrome) alive(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), max(c.Timeout, 10*time.Second))
	defer cancel()
	return devtools.Do(ctx, c.root, cdpbrowser.GetVersion, cdp.Empty{}) == nil
}

func (c *chrome) stop() {
	for _, cleanup := range slices.Backward(c.cleanups) {
		cleanup()
	}
}
