package model

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/search/bert"
	"github.com/mcps/mcps/internal/store/filelock"
	"github.com/mcps/mcps/internal/system/background"
)

// stallTime is how long a download may go without a byte.
const stallTime = time.Minute

// pull downloads the files that are missing or damaged. Each gets its name only once it is whole.
func (r release) pull(ctx context.Context, hub, models string, progress io.Writer) error {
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
		address := fmt.Sprintf("%s/%s/resolve/%s/%s", hub, r.repository, r.revision, f.name)
		bar := &progressBar{out: progress, label: r.name() + "/" + f.name, total: f.size}
		err := f.download(ctx, address, path+".part", bar)
		bar.finish()
		if err != nil {
			_ = os.Remove(path + ".part") // it may never have been made
			return fmt.Errorf("%s of %s was not downloaded: %w; try again, or name a mirror in HF_ENDPOINT", f.name, r.repository, err)
		}
		if err := os.Rename(path+".part", path); err != nil {
			return err
		}
	}
	return nil
}

// download does not use httpclient, which follows no redirect to another host: the hub keeps its large files on one.
func (f file) download(ctx context.Context, address, path string, bar *progressBar) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	bar.stalled = time.AfterFunc(stallTime, background.Safe(func() { cancel(errors.New("nothing arrived for a minute")) }))
	defer bar.stalled.Stop()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %s", reply.Request.URL.Host, reply.Status)
	}
	out, err := os.Create(path)
	if err != nil {
		return err
	}
	right, err := f.matches(io.TeeReader(reply.Body, io.MultiWriter(out, bar)))
	if err := cmp.Or(err, out.Sync(), out.Close()); err != nil {
		return err
	}
	if !right {
		return errors.New("what arrived has the wrong checksum")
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
	stalled     *time.Timer
}

func (b *progressBar) Write(p []byte) (int, error) {
	const steps = 25
	b.stalled.Reset(stallTime)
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
}
