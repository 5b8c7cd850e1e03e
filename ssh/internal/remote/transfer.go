package remote

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
	"time"

	"github.com/pkg/sftp"

	"github.com/mcps/mcps/internal/system/background"
)

// Files is an SFTP session.
type Files struct {
	*sftp.Client
	Notes []string
}

// WithFiles calls work with an SFTP session, which fails soon after ctx ends.
func (p *Pool) WithFiles(ctx context.Context, t *Target, work func(Files) error) error {
	s, err := p.Open(ctx, t)
	if err != nil {
		return err
	}
	defer s.abandon()
	// The work gets a moment to tidy up; a host that does not answer loses the connection.
	defer context.AfterFunc(ctx, background.Safe(func() {
		if !s.closesWithin(time.Second) {
			s.Close()
		}
		if !s.closesWithin(time.Second) {
			s.connection.client.Close()
		}
	}))()
	var client *sftp.Client
	greeting := skipGreeting(s)
	err = s.request(ctx, "subsystem", stringPayload("sftp"))
	if err == nil {
		client, err = sftp.NewClientPipe(greeting, s)
	}
	if errors.Is(err, io.EOF) {
		// The host hung up, perhaps before our first packet, so what it printed may be unread.
		_, _ = io.Copy(io.Discard, io.LimitReader(greeting, 1))
	}
	cause := greeting.cause()
	switch {
	case err != nil && cause != "":
		return fmt.Errorf("SFTP fails on %s, because %s; it must print nothing in a session without a terminal: %w", t, cause, causeOr(ctx, err))
	case err != nil:
		return fmt.Errorf("%s offers no SFTP: %w", t, causeOr(ctx, err))
	case cause != "":
		s.Notes = append(s.Notes, "On this host "+cause+". That was passed over, but it breaks scp and sftp.")
	}
	return causeOr(ctx, work(Files{client, s.Notes}))
}

// Resolve returns the absolute form of a path with its links followed, where "~" is the folder that the session starts in.
func (f Files) Resolve(name string) string {
	if name == "~" || strings.HasPrefix(name, "~/") {
		name = "." + name[1:]
	}
	if resolved, err := f.RealPath(name); err == nil {
		name = resolved
	}
	// OpenSSH has followed the links by now, but some other servers only tidy the path.
	const maxLinks = 8
	for range maxLinks {
		target, err := f.ReadLink(name)
		if err != nil {
			break
		}
		if !path.IsAbs(target) {
			target = path.Join(path.Dir(name), target)
		}
		name = target
	}
	return name
}

// Put makes content the file at name. It is written under another name first, so that a failure leaves the old file whole.
func (f Files) Put(ctx context.Context, name string, content io.Reader, mode fs.FileMode, old fs.FileInfo) (size int64, err error) {
	temporary := path.Join(path.Dir(name), ".upload-"+rand.Text()[:12])
	file, err := f.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL)
	if err != nil {
		return 0, fmt.Errorf("cannot make a file in the host's folder %s: %w", path.Dir(name), err)
	}
	if old != nil {
		mode = old.Mode()
		if owner, ok := old.Sys().(*sftp.FileStat); ok {
			_ = file.Chown(int(owner.UID), int(owner.GID)) // only root may give a file away
		}
	}
	_ = file.Chmod(mode.Perm()) // some hosts have no modes
	size, err = file.ReadFromWithConcurrency(reader(func(p []byte) (int, error) {
		if ctx.Err() != nil {
			return 0, context.Cause(ctx)
		}
		return content.Read(p)
	}), 0)
	if _, ok := f.HasExtension("fsync@openssh.com"); ok && err == nil {
		err = file.Sync()
	}
	rename := f.Rename // which refuses to replace a file
	if old != nil {
		rename = f.PosixRename
	}
	err = errors.Join(err, file.Close())
	if err == nil {
		err = rename(temporary, name)
	}
	if err != nil {
		_ = f.Remove(temporary) // the first error says more
		return 0, fmt.Errorf("cannot write %s on the host: %w", name, err)
	}
	return size, nil
}

type reader func([]byte) (int, error)

func (r reader) Read(p []byte) (int, error) { return r(p) }

// Get opens a file. A copy of it fails past limit bytes, whatever size the host has claimed.
func (f Files) Get(name string, limit int64) (io.ReadSeekCloser, error) {
	file, err := f.Open(name)
	return limitedFile{file, limit}, err
}

type limitedFile struct {
	*sftp.File
	limit int64
}

func (f limitedFile) WriteTo(w io.Writer) (int64, error) {
	return f.File.WriteTo(writer(func(p []byte) (int, error) {
		f.limit -= int64(len(p))
		if f.limit < 0 {
			return 0, errors.New("the file has grown past SSH_MAX_FILE_MIB")
		}
		return w.Write(p)
	}))
}

type writer func([]byte) (int, error)

func (w writer) Write(p []byte) (int, error) { return w(p) }
