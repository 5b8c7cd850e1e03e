package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/mcps/mcps/codemogger/internal/index"
	"github.com/mcps/mcps/codemogger/internal/source"
	"github.com/mcps/mcps/internal/mcp/tool"
)

type indexArgs struct {
	Directory string `json:"directory" alias:"path,dir" help:"Its top folder"`
}

func (h handlers) indexDirectory(ctx context.Context, args indexArgs) (tool.Content, error) {
	return h.update(ctx, args.Directory, func(r index.Report) string {
		return fmt.Sprintf("Indexed %d files → %d chunks\nEmbedded: %d, Skipped: %d unchanged, Removed: %d stale",
			r.Changed, r.Chunks, r.Embedded, r.Unchanged, r.Removed)
	})
}

func (h handlers) reindex(ctx context.Context, args indexArgs) (tool.Content, error) {
	return h.update(ctx, args.Directory, func(r index.Report) string {
		text := fmt.Sprintf("Reindexed: %d changed files, %d unchanged", r.Changed, r.Unchanged)
		if r.Removed > 0 {
			text += fmt.Sprintf("\nRemoved: %d stale", r.Removed)
		}
		return text
	})
}

func (h handlers) update(ctx context.Context, directory string, headline func(index.Report) string) (tool.Content, error) {
	start := time.Now()
	root, err := h.directory(directory)
	if err != nil {
		return tool.Content{}, err
	}
	report, err := h.index.Update(ctx, root)
	if err == nil {
		err = h.index.Embed(ctx, root, &report)
	}
	if err != nil {
		return tool.Content{}, err
	}
	lines := []string{headline(report), fmt.Sprintf("Duration: %dms", time.Since(start).Milliseconds())}
	if report.Waiting > 0 {
		lines = append(lines, fmt.Sprintf("Search works now. %d chunks are being embedded in the background.", report.Waiting))
	}
	lines = append(lines, leftOutNote(report.LeftOut)...)
	if failures := report.Errors.First; len(failures) > 0 {
		if more := report.Errors.Count - len(failures); more > 0 {
			failures = append(failures, fmt.Sprintf("and %d more", more))
		}
		lines = append(lines, "Errors: "+strings.Join(failures, ", "))
	}
	if report.Changed+report.Unchanged == 0 {
		lines = append(lines, fmt.Sprintf("Nothing in %s can be searched. The languages are %s.", root, h.index.Languages))
	}
	return tool.Content{Text: strings.Join(lines, "\n")}, nil
}

// directory returns the real path of a folder that exists.
func (h handlers) directory(given string) (string, error) {
	if strings.TrimSpace(given) == "" {
		return "", errors.New(`directory is empty; give a folder, or "." for the working directory`)
	}
	root, err := h.realPath(given)
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("directory %s does not exist; a relative path starts at %s, and a container sees only what is mounted in it",
			given, h.workDir)
	}
	if err != nil {
		return "", fmt.Errorf("directory %s cannot be reached: %w", given, source.Cause(err))
	}
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return "", fmt.Errorf("%s is not a directory; give the folder that holds it, or call codemogger_outline for one file", given)
	}
	return root, nil
}
