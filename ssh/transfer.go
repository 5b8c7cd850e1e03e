package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/store/safefile"
	"github.com/mcps/mcps/internal/system/roots"
	"github.com/mcps/mcps/ssh/internal/remote"
)

type transferArgs struct {
	LocalPath  string `json:"local_path" help:"The local file"`
	RemotePath string `json:"remote_path" help:"The file on the host"`
	Overwrite  bool   `json:"overwrite,omitempty" help:"Replace a file that exists"`
	destination
	Timeout int `json:"timeout,omitempty" default:"300" min:"0" max:"604800" help:"Seconds before it is stopped"`
}

type transferResult struct {
	LocalPath  string `json:"local_path"`
	RemotePath string `json:"remote_path"`
	Bytes      int64  `json:"bytes"`
	Note       string `json:"note,omitempty"`
}

// A copier moves one file in one direction.
type copier func(ctx context.Context, files remote.Files, local roots.Place, args transferArgs) (transferResult, error)

func (c *client) transferTools() []tool.Tool {
	define := func(name, description string, move copier) tool.Tool {
		return c.withDefaultHost(tool.New(tool.Spec{Name: name, Description: description, OpenWorld: true},
			func(ctx context.Context, args transferArgs) (transferResult, error) {
				return c.transfer(ctx, args, move)
			}))
	}
	return []tool.Tool{
		define("upload", "Copy a local file to a host over SFTP.", c.upload),
		define("download", "Copy a file from a host to a local folder over SFTP.", c.download),
	}
}

func (c *client) transfer(ctx context.Context, args transferArgs, move copier) (result transferResult, err error) {
	local, err := c.local.Resolve(args.LocalPath)
	if err != nil {
		return result, fmt.Errorf(`"local_path": %w`, err)
	}
	ctx, finish := withTimeout(ctx, time.Duration(args.Timeout)*time.Second)
	defer finish()
	target, err := c.resolve(ctx, args.destination)
	if err != nil {
		return result, err
	}
	err = c.pool.WithFiles(ctx, target, func(files remote.Files) (err error) {
		result, err = move(ctx, files, local, args)
		if err == nil {
			result.Note = strings.Join(files.Notes, " ")
		}
		return err
	})
	return result, adviseOnTimeout(err)
}

func (c *client) upload(ctx context.Context, files remote.Files, local roots.Place, args transferArgs) (transferResult, error) {
	source, info, err := local.OpenRegular(os.O_RDONLY)
	if err != nil {
		return transferResult{}, fmt.Errorf(`"local_path": %w`, err)
	}
	defer source.Close()
	name := files.Resolve(args.RemotePath)
	old, err := files.Stat(name)
	if err == nil && old.IsDir() || strings.HasSuffix(args.RemotePath, "/") {
		name = files.Resolve(path.Join(name, filepath.Base(args.LocalPath)))
		old, err = files.Stat(name)
	}
	if err := errors.Join(c.checkSource(local.Path, info), checkDestination(name, old, err, args.Overwrite)); err != nil {
		return transferResult{}, err
	}
	size, err := files.Put(ctx, name, source, info.Mode(), old)
	if err != nil {
		return transferResult{}, err
	}
	return transferResult{LocalPath: local.Path, RemotePath: name, Bytes: size}, nil
}

func (c *client) download(_ context.Context, files remote.Files, local roots.Place, args transferArgs) (transferResult, error) {
	name := files.Resolve(args.RemotePath)
	info, err := files.Stat(name)
	if err != nil {
		return transferResult{}, fmt.Errorf("cannot read %s on the host: %w", name, err)
	}
	old, err := local.Stat()
	if err == nil && old.IsDir() || strings.HasSuffix(args.LocalPath, "/") {
		local, err = c.local.Resolve(filepath.Join(local.Path, path.Base(args.RemotePath)))
		if err != nil {
			return transferResult{}, err
		}
		old, err = local.Stat()
	}
	if err := errors.Join(c.checkSource(name, info), checkDestination(local.Path, old, err, args.Overwrite)); err != nil {
		return transferResult{}, err
	}
	source, err := files.Get(name, int64(c.MaxFileMiB)<<20)
	if err != nil {
		return transferResult{}, fmt.Errorf("cannot read %s on the host: %w", name, err)
	}
	defer source.Close()
	err = local.FS.MkdirAll(local.Parent().Name, 0o755)
	if err == nil {
		err = safefile.Replace(local, source, info.Mode().Perm()|0o600)
	}
	if err == nil {
		info, err = local.Stat()
	}
	if err != nil {
		return transferResult{}, fmt.Errorf("cannot download to %s: %w", local.Path, err)
	}
	return transferResult{LocalPath: local.Path, RemotePath: name, Bytes: info.Size()}, nil
}

func (c *client) checkSource(name string, info fs.FileInfo) error {
	switch {
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not an ordinary file; pack a folder with tar first", name)
	case info.Size() > int64(c.MaxFileMiB)<<20:
		return fmt.Errorf("%s has %d bytes, more than SSH_MAX_FILE_MIB (%d) allows", name, info.Size(), c.MaxFileMiB)
	}
	return nil
}

// checkDestination takes what Stat said about the place to write to.
func checkDestination(name string, old fs.FileInfo, err error, overwrite bool) error {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return fmt.Errorf("%s: %w", name, err)
	case !old.Mode().IsRegular():
		return fmt.Errorf("%s exists, and is not an ordinary file", name)
	case !overwrite:
		return fmt.Errorf("%s exists; overwrite=true replaces it", name)
	}
	return nil
}
