package browser

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"

	"github.com/mcps/mcps/cua/internal/devtools"
	"github.com/mcps/mcps/internal/httpclient"
)

const maxDownload = 2 << 30

func (c *chrome) listenToDownloads() {
	devtools.On(c.root.Conn, cdpbrowser.DownloadWillBegin, func(_ devtools.Session, e cdpbrowser.EventDownloadWillBegin) {
		c.update(func() {
			if c.Remote == nil || c.hasFrame(e.FrameID) {
				c.downloads[e.GUID] = filepath.Base(e.SuggestedFilename)
			}
		})
	})
	devtools.On(c.root.Conn, cdpbrowser.DownloadProgress, func(_ devtools.Session, e cdpbrowser.EventDownloadProgress) {
		ours := locked(c, func() bool { return c.downloads[e.GUID] != "" })
		if ours && max(e.TotalBytes, e.ReceivedBytes) > maxDownload {
			devtools.Send(c.root, cdpbrowser.CancelDownload, cdpbrowser.CancelDownloadParams{GUID: e.GUID})
		}
		if e.State == cdpbrowser.DownloadProgressStateInProgress {
			return
		}
		c.update(func() {
			name := c.downloads[e.GUID]
			delete(c.downloads, e.GUID)
			switch {
			case !ours:
			case e.State != cdpbrowser.DownloadProgressStateCompleted:
				c.note("The download of %q failed: it broke off, is over %s, or CUA_DOWNLOAD_DIR cannot be written.",
					name, httpclient.Bytes(maxDownload))
			case c.Remote != nil:
				c.note("Downloaded %s (%.0f bytes), to where the user's browser saves files.", cmp.Or(e.FilePath, name), e.ReceivedBytes)
			default:
				c.note("Downloaded %s (%.0f bytes).", rename(filepath.Join(c.Downloads, e.GUID), name), e.ReceivedBytes)
			}
		})
	})
}

// hasFrame reports whether a frame is one of our tabs, or is loading in one. It needs the lock.
func (c *chrome) hasFrame(id cdp.FrameID) bool {
	return slices.ContainsFunc(c.tabs, func(t *tab) bool { return t.id == id || t.loading[id] })
}

// rename gives a finished download its name, numbered if that is taken, and returns where it is.
func rename(path, name string) string {
	extension := filepath.Ext(name)
	free := name
	for n := 1; ; n++ {
		to := filepath.Join(filepath.Dir(path), free)
		claim, err := os.OpenFile(to, os.O_CREATE|os.O_EXCL, 0o600)
		if errors.Is(err, fs.ErrExist) {
			free = fmt.Sprintf("%s (%d)%s", strings.TrimSuffix(name, extension), n, extension)
			continue
		}
		if err != nil || claim.Close() != nil || os.Rename(path, to) != nil {
			return path
		}
		return to
	}
}
