package roots

import (
	"io/fs"
	"os"
)

// unkept is the FS of a place that would end with its container. Nothing can be put there.
type unkept struct {
	FS
	refusal error
}

func (u *unkept) OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error) {
	if flag&(os.O_WRONLY|os.O_RDWR|os.O_CREATE) != 0 {
		return nil, u.refusal
	}
	return u.FS.OpenFile(name, flag, perm)
}

func (u *unkept) Symlink(string, string) error       { return u.refusal }
func (u *unkept) MkdirAll(string, fs.FileMode) error { return u.refusal }
func (u *unkept) Rename(string, string) error        { return u.refusal }

// guarded returns p, closed to writes if they would be lost.
func (r *Roots) guarded(p Place) Place {
	if err := r.container.CheckFile(p.Path); err != nil {
		p.FS = &unkept{FS: p.FS, refusal: err}
	}
	return p
}
