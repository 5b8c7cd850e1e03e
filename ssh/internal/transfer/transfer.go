// Package transfer copies a file or a folder between this machine and a host, in either direction.
// New files keep their modes, but not their times. Each is written beside its place first, so its folder must be writable.
package transfer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/mcps/mcps/internal/system/background"
	"github.com/mcps/mcps/internal/system/protect"
)

const (
	maxEntries = 100_000
	maxDepth   = 100
	// workers is how many files are on their way at once. Each takes several round trips, however small it is.
	workers = 8
)

// A Side is one of the two machines.
type Side interface {
	// Resolve returns the absolute form of a path, with its links followed.
	Resolve(name string) (string, error)
	// Check says why a file may not be read or written.
	Check(name string, writing bool) error
	// Stat does not follow a link, which the other methods are therefore never given.
	Stat(name string) (fs.FileInfo, error)
	List(ctx context.Context, folder string) ([]fs.FileInfo, error)
	Open(name string) (io.ReadSeekCloser, error)
	MakeFolder(name string, mode fs.FileMode) error
	// Put leaves the old file, if there is one, whole on a failure.
	Put(ctx context.Context, name string, content io.ReadSeeker, mode fs.FileMode, old fs.FileInfo) (size int64, err error)
}

// A Path is a place as a call names it.
type Path struct {
	Side Side
	Name string
}

// Options limit a Copy.
type Options struct {
	Overwrite bool
	MaxBytes  int64 // of one file
}

// A Summary says what a Copy has done, also one that failed.
type Summary struct {
	From, To       string
	Mode           fs.FileMode // of From
	Files, Planned int
	Bytes          int64
	Skipped        []string
	Protected      []string // left out of a folder
}

// An item is a file or folder to copy.
type item struct {
	from, to string
	mode     fs.FileMode
	old      fs.FileInfo // what is at to, or nil
}

type copier struct {
	Options
	source, destination Side
	folders, files      []item
	entries             int

	mu      sync.Mutex
	summary Summary
}

// Copy copies as cp -r does: into to if that is a folder, and only the contents if from ends in "/.".
// It looks at everything first, so that a file in the way or one that is too large stops it before it writes.
func Copy(ctx context.Context, from, to Path, options Options) (Summary, error) {
	c := &copier{Options: options, source: from.Side, destination: to.Side}
	source, err := from.Side.Resolve(from.Name)
	if err != nil {
		return Summary{}, err
	}
	info, err := from.Side.Stat(source)
	if err != nil {
		return Summary{}, fmt.Errorf("cannot read %s: %w", source, err)
	}
	if !isCopied(info) {
		return Summary{}, fmt.Errorf("%s is neither an ordinary file nor a folder", source)
	}
	if err := from.Side.Check(from.Name, false); err != nil {
		return Summary{}, err
	}
	target, err := locate(to, baseName(from.Name, source))
	if err != nil {
		return Summary{}, err
	}
	c.summary = Summary{From: source, To: target, Mode: info.Mode()}
	if err := c.plan(ctx, item{from: source, to: target}, info, true, 0); err != nil {
		return c.summary, err
	}
	c.summary.Planned = len(c.files)
	err = c.write(ctx)
	return c.summary, err
}

func isCopied(info fs.FileInfo) bool { return info.IsDir() || info.Mode().IsRegular() }

// baseName is the name that the source has inside a folder: the one that was asked for, even if that is a link's.
func baseName(asked, resolved string) string {
	name := path.Base(filepath.ToSlash(asked))
	if name == ".." || name == "~" {
		return path.Base(filepath.ToSlash(resolved))
	}
	return name
}

func locate(to Path, name string) (string, error) {
	target, err := to.Side.Resolve(to.Name)
	if err != nil {
		return "", err
	}
	info, err := to.Side.Stat(target)
	if err == nil && info.IsDir() || strings.HasSuffix(to.Name, "/") {
		return to.Side.Resolve(path.Join(target, name))
	}
	return target, nil
}

// plan notes an item and all below it. mayExist is false inside a folder that is yet to be made.
func (c *copier) plan(ctx context.Context, it item, info fs.FileInfo, mayExist bool, depth int) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	it.mode = info.Mode()
	if mayExist {
		old, err := c.destination.Stat(it.to)
		if err == nil {
			it.old = old
		} else if !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s: %w", it.to, err)
		}
	}
	if err := c.check(it, info, depth); err != nil {
		return fmt.Errorf("%w; nothing was copied", err)
	}
	if !info.IsDir() {
		err := errors.Join(c.source.Check(it.from, false), c.destination.Check(it.to, true))
		if errors.Is(err, protect.ErrProtected) && depth > 0 {
			c.summary.Protected = append(c.summary.Protected, strings.TrimPrefix(it.from, c.summary.From+"/"))
			return nil
		}
		if err != nil {
			return err
		}
		c.files = append(c.files, it)
		return nil
	}
	if it.old == nil {
		c.folders = append(c.folders, it)
	}
	children, err := c.source.List(ctx, it.from)
	if err != nil {
		return fmt.Errorf("cannot read %s, so nothing was copied: %w", it.from, err)
	}
	c.entries += len(children)
	for _, child := range children {
		name := child.Name()
		// The name comes from the other machine, and must not lead out of the folder on this one.
		if !filepath.IsLocal(name) || filepath.Base(name) != name || name == "." {
			return fmt.Errorf("%s lists %q, which is not the name of a file; nothing was copied", it.from, name)
		}
		below := item{from: path.Join(it.from, name), to: path.Join(it.to, name)}
		if !isCopied(child) {
			c.summary.Skipped = append(c.summary.Skipped, strings.TrimPrefix(below.from, c.summary.From+"/"))
		} else if err := c.plan(ctx, below, child, it.old != nil, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (c *copier) check(it item, info fs.FileInfo, depth int) error {
	switch {
	case c.entries > maxEntries || depth > maxDepth:
		return fmt.Errorf("%s has more than %d entries or %d levels; pack it with tar first", c.summary.From, maxEntries, maxDepth)
	case !info.IsDir() && info.Size() > c.MaxBytes:
		return fmt.Errorf("%s has %d bytes, more than SSH_MAX_FILE_MIB (%d) allows", it.from, info.Size(), c.MaxBytes>>20)
	case it.old == nil, info.IsDir() && it.old.IsDir():
		return nil
	case info.IsDir():
		return fmt.Errorf("%s exists, and is not a folder", it.to)
	case !it.old.Mode().IsRegular():
		return fmt.Errorf("%s exists, and is not an ordinary file", it.to)
	case !c.Overwrite:
		return fmt.Errorf("%s exists; overwrite=true replaces it", it.to)
	}
	return nil
}

// write makes the folders, outermost first, and then copies the files. After a failure it starts no further one.
func (c *copier) write(ctx context.Context) error {
	for _, folder := range c.folders {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		// Its owner must be able to fill it.
		if err := c.destination.MakeFolder(folder.to, folder.mode.Perm()|0o700); err != nil {
			return fmt.Errorf("cannot make the folder %s: %w", folder.to, err)
		}
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var copying background.Workers
	slots := make(chan struct{}, workers)
	for _, file := range c.files {
		slots <- struct{}{}
		if ctx.Err() != nil {
			break
		}
		copying.Go(func() {
			defer func() { <-slots }()
			if err := c.copyFile(ctx, file); err != nil {
				fail(err)
			}
		})
	}
	copying.Wait()
	if c.summary.Files == len(c.files) {
		return nil
	}
	return context.Cause(ctx)
}

func (c *copier) copyFile(ctx context.Context, file item) error {
	content, err := c.source.Open(file.from)
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", file.from, err)
	}
	defer content.Close()
	size, err := c.destination.Put(ctx, file.to, content, file.mode, file.old)
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.summary.Files++
	c.summary.Bytes += size
	return nil
}
