package browser

import (
	"context"
	"errors"
	"fmt"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/page"

	"github.com/mcps/mcps/cua/internal/devtools"
)

// A chooser is a page's request for files. While one is awaited it is empty.
type chooser struct {
	session devtools.Session
	input   cdp.BackendNodeID
	several bool
}

func (c *chrome) listenToChoosers() {
	devtools.On(c.root.Conn, page.FileChooserOpened, func(s devtools.Session, e page.EventFileChooserOpened) {
		c.update(func() {
			switch t := c.owners[s.ID]; {
			case t != nil && t.chooser != nil:
				t.chooser = &chooser{s, e.BackendNodeID, e.Mode == page.FileChooserOpenedModeSelectMultiple}
			case c.Uploads:
				c.note("The page asked for a file. Call browser_upload with the same ref.")
			default:
				c.note(
					"The page asked for a file. The user can allow uploads by setting CUA_UPLOAD_ROOTS; on a display, computer_use can choose one.",
				)
			}
		})
	})
}

// Upload gives files to a file input, or to the chooser that a click on an element opens.
func (b *Browser) Upload(ctx context.Context, ref Ref, paths []string) (Page, error) {
	return b.act(ctx, action{}, func(ctx context.Context, c *chrome, t *tab) error {
		e, err := t.element(ref)
		if err != nil {
			return err
		}
		picker, err := ask[struct{ IsPicker, Several bool }](ctx, e, "pickerAt")
		if err != nil {
			return err
		}
		params := dom.SetFileInputFilesParams{Files: paths}
		to := chooser{session: e.session, several: picker.Several}
		if picker.IsPicker {
			object, err := e.invoke(ctx, false, "element", ref)
			if err != nil {
				return e.explain(err)
			}
			defer e.release(object.ObjectID)
			params.ObjectID = object.ObjectID
		} else {
			to, err = c.openChooser(ctx, t, e)
			if err != nil {
				return err
			}
			params.BackendNodeID = to.input
		}
		if len(paths) > 1 && !to.several {
			return fmt.Errorf("%s takes only one file", ref)
		}
		return devtools.Do(ctx, to.session, dom.SetFileInputFiles, params)
	})
}

func (c *chrome) openChooser(ctx context.Context, t *tab, e element) (chooser, error) {
	c.update(func() { t.chooser = &chooser{} })
	defer c.update(func() { t.chooser = nil })
	defer devtools.Send(e.session, page.SetInterceptFileChooserDialog, page.SetInterceptFileChooserDialogParams{})
	err := devtools.Do(ctx, e.session, page.SetInterceptFileChooserDialog, page.SetInterceptFileChooserDialogParams{Enabled: true})
	if err == nil {
		err = t.click(ctx, Place{Ref: e.ref}, Click{})
	}
	if err == nil {
		err = c.await(ctx, 2*fetchTime, func() bool { return t.chooser.input != 0 })
	}
	if errors.Is(err, errWaitTimeout) || errors.Is(err, errInterrupted) {
		return chooser{}, fmt.Errorf("%s was clicked, but asked for no file; call browser_snapshot, and use the control that does", e.name)
	}
	return locked(c, func() chooser { return *t.chooser }), err
}
