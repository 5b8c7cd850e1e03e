package main

import (
	"context"
	"fmt"

	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/jellyfin/internal/jf"
)

// An idArgument is an argument that names an item of some kind.
type idArgument struct{ name, id, kind string }

func seriesID(id string) idArgument { return idArgument{"series_id", id, "series"} }

func (a idArgument) check() error { return jf.CheckID(a.name, a.id) }

func (a idArgument) unknown() error {
	return fmt.Errorf("%s %s is no %s that this user can see; get an id from search or a list", a.name, a.id, a.kind)
}

// explain rewords the 404, or for a parent the 400, that answers an id which the user has no item for.
func (a idArgument) explain(err error) error {
	if a.id != "" && (httpclient.Is(err, httpclient.NotFound) || a.name == "parent_id" && httpclient.Is(err, httpclient.Rejected)) {
		return a.unknown()
	}
	return err
}

// item fetches an item as the user, so it fails for one that the user may not see.
func (l *library) item(ctx context.Context, a idArgument) (jf.Item, error) {
	if err := a.check(); err != nil {
		return jf.Item{}, err
	}
	item, err := l.jf.Item(ctx, a.id)
	return item, a.explain(err)
}

// mayOpen checks the id, if there is one, of something whose contents are to be
// listed. Jellyfin lists them even from a library that is closed to the user.
func (l *library) mayOpen(ctx context.Context, a idArgument) error {
	if a.id == "" {
		return nil
	}
	if err := a.check(); err != nil {
		return err
	}
	user, err := l.jf.User(ctx)
	if user.LacksLibraries() {
		_, err = l.item(ctx, a)
	}
	return err
}
