package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/proc"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/internal/text/note"
	"github.com/mcps/mcps/ssh/internal/remote"
	"github.com/mcps/mcps/ssh/internal/transfer"
)

type transferArgs struct {
	LocalPath  string `json:"local_path" help:"Here"`
	RemotePath string `json:"remote_path" help:"On the host"`
	Overwrite  bool   `json:"overwrite,omitempty" help:"Replace files"`
	destination
	Timeout int `json:"timeout,omitempty" default:"300" min:"0" max:"604800" help:"Seconds"`
}

type transferResult struct {
	LocalPath  string    `json:"local_path"`
	RemotePath string    `json:"remote_path"`
	Bytes      int64     `json:"bytes"`
	Files      int       `json:"files,omitempty"`
	Skipped    int       `json:"skipped,omitempty"`
	Note       note.List `json:"note,omitempty"`
}

func (c *client) transferTools() []tool.Tool {
	upload := tool.New(tool.Spec{Name: "upload", Description: "Copy a file or folder to a host.", OpenWorld: true},
		func(ctx context.Context, args transferArgs) (transferResult, error) {
			return c.transfer(ctx, args, true)
		})
	download := tool.New(tool.Spec{Name: "download", Description: "Copy a file or folder from a host.", OpenWorld: true},
		func(ctx context.Context, args transferArgs) (transferResult, error) {
			return c.transfer(ctx, args, false)
		})
	return []tool.Tool{c.withDefaultHost(upload), c.withDefaultHost(download)}
}

func (c *client) transfer(ctx context.Context, args transferArgs, isUpload bool) (result transferResult, err error) {
	if _, err := c.local.Resolve(args.LocalPath); err != nil {
		return result, fmt.Errorf(`"local_path": %w`, err)
	}
	ctx, finish := withTimeout(ctx, time.Duration(args.Timeout)*time.Second)
	defer finish()
	target, err := c.resolve(ctx, args.destination)
	if err != nil {
		return result, err
	}
	var done transfer.Summary
	err = c.pool.WithFiles(ctx, target, func(files remote.Files) (err error) {
		maxBytes := int64(c.MaxFileMiB) << 20
		local := transfer.Path{Side: transfer.Local{Roots: c.local, Protected: c.env.Protected}, Name: args.LocalPath}
		host := transfer.Path{Side: transfer.Host{Files: files, MaxBytes: maxBytes}, Name: args.RemotePath}
		options := transfer.Options{Overwrite: args.Overwrite, MaxBytes: maxBytes}
		if isUpload {
			done, err = transfer.Copy(ctx, local, host, options)
			result = transferResult{LocalPath: done.From, RemotePath: done.To}
		} else {
			done, err = transfer.Copy(ctx, host, local, options)
			result = transferResult{LocalPath: done.To, RemotePath: done.From}
		}
		result.Note.Add(files.Notes...)
		return err
	})
	if err != nil {
		return transferResult{}, explainTransfer(err, done)
	}
	result.Bytes = done.Bytes
	result.Skipped = len(done.Skipped)
	if done.Mode&fs.ModeDir != 0 {
		result.Files = done.Files
	}
	if len(done.Skipped) > 0 {
		names := clip.Abbreviate(strings.Join(done.Skipped, ", "), clip.Echo.Of(c.env.Limit.Room()))
		result.Note.Add("Links and special files were not copied (tar keeps them): " + names)
	}
	if len(done.Protected) > 0 {
		names := clip.Abbreviate(strings.Join(done.Protected, ", "), clip.Echo.Of(c.env.Limit.Room()))
		result.Note.Addf("Credential and start-up files were not copied (%d; see MCP_ALLOWED_FILES): %s", len(done.Protected), names)
	}
	return result, nil
}

func explainTransfer(err error, done transfer.Summary) error {
	if _, ok := errors.AsType[proc.TimeoutError](err); ok {
		err = fmt.Errorf(`%w; a larger "timeout" allows more`, err)
	}
	if done.Files > 0 {
		err = fmt.Errorf("%w. %d of %d files were copied to %s, each whole", err, done.Files, done.Planned, done.To)
	}
	return err
}
