package model

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/mcps/mcps/internal/search/bert"
	"github.com/mcps/mcps/internal/store/filelock"
)

// pull downloads the files that are missing or damaged. Each gets its name only once it is whole.
func (r release) pull(ctx context.Context, from hub, models string, progress io.Writer) error {
	folder := r.folderIn(models)
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return fmt.Errorf("%w; choose another place with MCP_MODEL_DIR", err)
	}
	unlock, err := filelock.New(filepath.Join(folder, "pull.lock")).Write(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	for _, f := range r.files {
		path := filepath.Join(folder, f.name)
		if r.isSound(f, path) {
			continue
		}
		address := fmt.Sprintf("%s/%s/resolve/%s/%s", from.url, r.repository, r.revision, f.name)
		bar := &progressBar{out: progress, label: r.name() + "/" + f.name, total: f.size}
		err := from.download(ctx, f, address, path+".part", bar)
		bar.finish()
		if err != nil {
			return fmt.Errorf("%s of %s was not downloaded: %w; try again, or name a mirror in HF_ENDPOINT", f.name, r.repository, err)
		}
		if err := os.Rename(path+".part", path); err != nil {
			return err
		}
	}
	return nil
}

func (f file) matches(content io.Reader) (bool, error) {
	sum := sha256.New()
	_, err := io.Copy(sum, io.LimitReader(content, f.size+1))
	return hex.EncodeToString(sum.Sum(nil)) == f.sha256, err
}

func (f file) isAt(path string) bool {
	content, err := os.Open(path)
	if err != nil {
		return false
	}
	defer content.Close()
	right, err := f.matches(content)
	return right && err == nil
}

// isSound also takes the weights in half precision.
func (r release) isSound(f file, path string) bool {
	return f.isAt(path) || f.name == bert.WeightsFile && file{size: f.size, sha256: r.halved}.isAt(path)
}

// verify reads the whole model.
func (r *runner) verify(ctx context.Context) error {
	for _, f := range r.files {
		if path := filepath.Join(r.folder, f.name); !r.isSound(f, path) {
			return damaged(path)
		}
	}
	return context.Cause(ctx)
}

func damaged(path string) error {
	return fmt.Errorf("%s is damaged or cannot be read; `model pull` downloads it again", path)
}

// A progressBar counts the bytes that are written to it.
type progressBar struct {
	out         io.Writer
	label       string
	done, total int64
	drawn       int // the steps that are shown
}

func (b *progressBar) Write(p []byte) (int, error) {
	const steps = 25
	b.done += int64(len(p))
	if step := int(min(b.done, b.total) * steps / b.total); step > b.drawn {
		b.drawn = step
		fmt.Fprintf(
			b.out,
			"\r[%-*s] %3d%% of %5.1f MB  %s",
			steps,
			strings.Repeat("#", step),
			100*step/steps,
			float64(b.total)/1e6,
			b.label,
		)
	}
	return len(p), nil
}

func (b *progressBar) finish() {
	if b.drawn > 0 {
		fmt.Fprintln(b.out)
	}
	b.drawn = 0
}
