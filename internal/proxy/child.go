package proxy

import (
	"context"
	"debug/buildinfo"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/mcp/stdio"
	"github.com/mcps/mcps/internal/proxy/config"
	"github.com/mcps/mcps/internal/system/background"
	"github.com/mcps/mcps/internal/system/container"
	"github.com/mcps/mcps/internal/system/proc"
)

const (
	// exitTime is how long a child has between the end of its input and TERM.
	exitTime = 500 * time.Millisecond
	// stallTime is how long a child may leave its input unread.
	stallTime  = 30 * time.Second
	keptStderr = 600
)

// inherited are the variables that say where a program runs. Everything else could be a secret meant for another.
const inherited = " PATH HOME USER LOGNAME SHELL LANG LANGUAGE LC_ALL LC_CTYPE TZ TMPDIR DISPLAY XAUTHORITY" +
	" SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS HTTP_PROXY HTTPS_PROXY NO_PROXY DOCKER_HOST DOCKER_CONTEXT" +
	" XDG_CONFIG_HOME XDG_DATA_HOME XDG_CACHE_HOME XDG_STATE_HOME XDG_RUNTIME_DIR" +
	" SYSTEMROOT SYSTEMDRIVE COMSPEC PATHEXT TEMP TMP USERNAME USERPROFILE HOMEDRIVE HOMEPATH APPDATA LOCALAPPDATA PROGRAMFILES "

func (s *Server) environment() []string {
	options := s.pool.options
	passedOn := []string{
		fmt.Sprint("MCP_MAX_OUTPUT=", options.Limit), "MCP_RESULT_FORMAT=" + options.ResultFormat, "MCP_TOOLSET=" + options.Toolset,
	}
	return append(passedOn, childEnvironment(s.Spec, options.Environ)...)
}

func childEnvironment(spec config.Spec, environ settings.Environ) []string {
	env := slices.DeleteFunc(environ.ForChild(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return !strings.Contains(inherited, " "+strings.ToUpper(name)+" ")
	})
	// These guard what a child does, so they would hold nothing if they stayed here.
	for _, name := range []string{"MCP_ALLOWED_HOSTS", "MCP_PROTECTED_FILES", "MCP_ALLOWED_FILES", container.Marker, container.Temporary} {
		if value := environ.Get(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	for name, value := range spec.Env {
		env = append(env, name+"="+value)
	}
	if spec.ReadOnly {
		env = append(env, "MCP_READ_ONLY=true")
	}
	return env
}

func (s *Server) spawn(ctx context.Context) (transport mcp.Transport, release func(error) error, err error) {
	program := s.Command
	if s.Own != "" {
		program, err = findOwn(s.Own, s.pool.options.Environ)
		if err != nil {
			return nil, nil, err
		}
	}
	childIn, toChild, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	defer childIn.Close()
	fromChild, childOut, err := os.Pipe()
	if err != nil {
		return nil, nil, errors.Join(err, toChild.Close())
	}
	defer childOut.Close()
	var stderr tail
	child, err := s.pool.runner.Start(context.WithoutCancel(ctx), proc.Command{
		Args: append([]string{program}, s.Args...), Dir: s.Dir, Env: s.environment(),
		Stdin: childIn, Stdout: childOut, Stderr: io.MultiWriter(&stderr, &stderrWriter{server: s}), Leftovers: proc.StopLeftovers,
	})
	if err != nil {
		return nil, nil, errors.Join(err, toChild.Close(), fromChild.Close())
	}
	conn := stdio.NewClient(fromChild, deadlinePipe{toChild})
	background.Go(func() {
		<-conn.Ended()
		conn.Close()
	})
	return recordedTransport{conn}, func(reason error) error {
		toChild.Close()
		select {
		case <-child.Done():
		case <-time.After(exitTime):
		}
		if exit := child.Stop(); exit.Stopped == nil && exit.Problem() != "" {
			reason = fmt.Errorf("it ended with %s", exit.Problem())
		}
		fromChild.Close()
		if said := stderr.String(); said != "" {
			return childError{reason, said}
		}
		return reason
	}, nil
}

// A childError keeps the end of a child's stderr apart from the reason, since not everybody may see it.
type childError struct {
	error
	stderr string
}

func (e childError) Unwrap() error { return e.error }

// findOwn looks beside this program and then on PATH. A bare name counts only
// if the file was built here, since ssh, wait and claude are other programs too.
func findOwn(name string, environ settings.Environ) (string, error) {
	self, _ := os.Executable() // without it, PATH remains
	folder := filepath.Dir(self)
	if beside, err := proc.LookPath(filepath.Join(folder, name), folder, nil); err == nil {
		if info, err := buildinfo.ReadFile(beside); err == nil && strings.HasSuffix(info.Path, "/mcps/"+name) {
			return beside, nil
		}
	}
	path, err := proc.LookPath("mcp-"+name, folder, []string{"PATH=" + folder + string(filepath.ListSeparator) + environ.Get("PATH")})
	if err != nil {
		return "", fmt.Errorf("mcp-%s is neither beside this program nor on PATH; "+
			"install it (make install), or give the entry a command or a url", name)
	}
	return path, nil
}

// A deadlinePipe fails a write to a child that has stopped reading.
type deadlinePipe struct{ *os.File }

func (p deadlinePipe) Write(data []byte) (int, error) {
	_ = p.SetWriteDeadline(time.Now().Add(stallTime)) // Windows has none
	return p.File.Write(data)
}

// A tail keeps the last lines of a stream.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, data...)
	if excess := len(t.text) - keptStderr; excess > 0 {
		// Starting at a word leaves no half of a secret, which could not be recognised and hidden.
		t.text = slices.Clone(t.text[excess:])
		t.text = t.text[max(0, slices.IndexFunc(t.text, func(b byte) bool { return b <= ' ' })):]
	}
	return len(data), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text, _ := proc.Text(t.text, 2*keptStderr)
	return strings.Join(strings.Fields(text), " ")
}
