package state

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/mcps/mcps/internal/system/container"
)

// shortLife covers approvals and sign-ins to the dashboard, whose loss costs nothing but asking again.
const shortLife = 14 * 24 * time.Hour

// InContainer is InFolder, for a gateway that may run in a container. If the folder would end with that, it takes no record
// that must last: a revocation or a login never, and a client's grant only if the user accepts its loss.
func InContainer(path string, c *container.Container) Store {
	if c.Keeps(path) {
		return InFolder(path)
	}
	return unkept{
		Store:   InFolder(path),
		refusal: c.CheckStore(path, path),
		cannotKeep: fmt.Errorf("this cannot be kept, because %s would end with the container. Add %s to docker run, or set GATEWAY_DATABASE_URL",
			path, container.VolumeFor(path)),
	}
}

type unkept struct {
	Store
	refusal    error // nil if the user accepts the loss
	cannotKeep error
}

func (u unkept) update(
	ctx context.Context,
	kind, id string,
	expires time.Time,
	change func(json.RawMessage) (json.RawMessage, error),
) error {
	switch lifetime := time.Until(expires); {
	case lifetime > Forever/2:
		return u.cannotKeep
	case lifetime > shortLife && u.refusal != nil:
		return u.refusal
	}
	return u.Store.update(ctx, kind, id, expires, change)
}

func (u unkept) Describe(ctx context.Context) (string, error) {
	if u.refusal != nil {
		return "", u.refusal
	}
	return u.Store.Describe(ctx)
}
