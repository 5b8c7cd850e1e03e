package main

import (
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/mcps/mcps/internal/testing/webtest"
)

type object = webtest.Object

const (
	key    = "0123456789abcdef-made-up"
	offset = -6 * 60 * 60
	noon   = 1767636000 // 2026-01-05 12:00 at that offset
)

func newFake(t *testing.T) *webtest.Fake {
	return webtest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.FormValue("appid") != key:
			webtest.JSON(w, http.StatusUnauthorized, object{"cod": 401, "message": "Invalid API key."})
		case r.URL.Path == "/geo/1.0/direct":
			limit, _ := strconv.Atoi(r.FormValue("limit"))
			places := fakePlaces(strings.Split(r.FormValue("q"), ","))
			webtest.JSON(w, http.StatusOK, places[:min(len(places), limit, 5)])
		case r.FormValue("lat") == "" || r.FormValue("lon") == "":
			webtest.JSON(w, http.StatusBadRequest, object{"cod": "400", "message": "Nothing to geocode"})
		case r.URL.Path == "/data/2.5/weather":
			webtest.JSON(w, http.StatusOK, fakeReading(noon, r.FormValue("units")))
		case r.URL.Path == "/data/2.5/forecast":
			var list []object
			for step := range int64(40) {
				list = append(list, fakeReading(noon+(step+1)*3*60*60, r.FormValue("units")))
			}
			webtest.JSON(w, http.StatusOK, object{"cod": "200", "message": 0, "list": list, "city": object{"timezone": offset}})
		default:
			webtest.JSON(w, http.StatusNotFound, object{"cod": "404", "message": "Internal error"})
		}
	}))
}

// fakePlaces reads q as a name, an optional US state and an optional country.
func fakePlaces(q []string) []object {
	found := []object{}
	for i, row := range []string{
		"Paris,,FR,Ile-de-France", "Paris,,CA,Ontario", "Paris,KY,US,Kentucky",
		"Paris,IL,US,Illinois", "Paris,ME,US,Maine", "Paris,TX,US,Texas", "Berlin,,DE,",
	} {
		p := strings.Split(row, ",")
		if strings.EqualFold(q[0], p[0]) && (len(q) < 2 || q[len(q)-1] == p[2]) && (len(q) < 3 || q[1] == p[1]) {
			found = append(found, object{"name": p[0], "country": p[2], "state": p[3], "lat": i, "lon": -i})
		}
	}
	return found
}

// fakeReading is as many °C as the local day of the month and hour add up to. It rains at 21:00.
func fakeReading(unix int64, units string) object {
	local := time.Unix(unix+offset, 0).UTC()
	temperature, wind := float64(local.Day()+local.Hour()), 5.0
	switch units {
	case "metric":
	case "imperial":
		temperature, wind = temperature*1.8+32, wind*2.237
	default:
		temperature += 273.15
	}
	weather, chance := object{"id": 803, "description": "broken clouds"}, 0.0
	if local.Hour() == 21 {
		weather, chance = object{"id": 500, "description": "light rain"}, 0.65
	}
	return object{
		"dt":      unix,
		"main":    object{"temp": temperature, "humidity": 55},
		"wind":    object{"speed": wind},
		"weather": []object{weather},
		"pop":     chance,
	}
}
