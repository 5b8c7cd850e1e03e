package ha

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/mcps/mcps/internal/httpclient"
)

// REST has no route for areas, so templates list them.
const (
	areaLoop       = `[{% for id in areas() %}{% if not loop.first %},{% endif %}`
	areasWhole     = areaLoop + `{{ {"id": id, "name": area_name(id), "entities": area_entities(id)} | tojson }}{% endfor %}]`
	areaNames      = areaLoop + `{{ {"id": id, "name": area_name(id)} | tojson }}{% endfor %}]`
	entitiesOfArea = `{{ area_entities(area) | tojson }}`
	areaByAlias    = `{{ area_id(area) }}`
)

// An Area is a room or a part of the grounds.
type Area struct {
	ID       string   `json:"id"`
	Name     string   `json:"name"`
	Entities []string `json:"entities"`
}

// Areas returns every area. Only an administrator's token may read them.
func (c *Client) Areas(ctx context.Context) ([]Area, error) {
	areas, ok := c.areas.Get("")
	if ok {
		return areas, nil
	}
	err := c.renderJSON(ctx, areasWhole, "", &areas)
	if httpclient.Status(err) == http.StatusBadRequest {
		// A large home passes the limit on a template's output.
		err = c.renderJSON(ctx, areaNames, "", &areas)
		for i := 0; err == nil && i < len(areas); i++ {
			err = c.renderJSON(ctx, entitiesOfArea, areas[i].ID, &areas[i].Entities)
		}
	}
	if err != nil {
		return nil, err
	}
	c.areas.Put("", areas)
	return areas, nil
}

// AreaID returns what Home Assistant takes a name or an alias for. That is no id if it knows neither.
func (c *Client) AreaID(ctx context.Context, alias string) (string, error) {
	text, err := c.render(ctx, areaByAlias, alias)
	return strings.TrimSpace(string(text)), err
}

func (c *Client) renderJSON(ctx context.Context, template, area string, out any) error {
	text, err := c.render(ctx, template, area)
	if err != nil {
		return err
	}
	return c.web.Translate(json.Unmarshal(text, out))
}

func (c *Client) render(ctx context.Context, template, area string) ([]byte, error) {
	body := map[string]any{"template": template}
	if area != "" {
		body["variables"] = map[string]string{"area": area}
	}
	request := httpclient.Request{
		Method:   http.MethodPost,
		Path:     httpclient.At("/api/template"),
		Body:     httpclient.JSONBody(body),
		Harmless: true,
	}
	var reply httpclient.Reply
	err := c.guarded("areas", func() (err error) {
		reply, err = c.web.Do(ctx, request)
		return err
	})
	return reply.Body, err
}
