package main

import (
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/mcps/mcps/internal/mcp/httpserver"
	"github.com/mcps/mcps/internal/mcp/tool"
)

type metrics struct {
	calls    *prometheus.CounterVec
	duration *prometheus.HistogramVec
}

func newMetrics() metrics {
	return metrics{
		calls: prometheus.NewCounterVec(
			prometheus.CounterOpts{Name: "mcps_gateway_calls_total", Help: "Tool calls that have ended."},
			[]string{"server", "tool", "key", "outcome"}),
		duration: prometheus.NewHistogramVec(
			prometheus.HistogramOpts{
				Name: "mcps_gateway_call_duration_seconds", Help: "How long tool calls took.",
				Buckets: []float64{0.005, 0.025, 0.1, 0.5, 2, 10, 60, 300},
			},
			[]string{"server", "tool"}),
	}
}

func (m metrics) count(server, name, key, outcome string, took time.Duration) {
	m.calls.WithLabelValues(server, name, key, outcome).Inc()
	m.duration.WithLabelValues(server, name).Observe(took.Seconds())
}

// serveMetrics takes the file's metrics_token, which opens nothing else, or an administrator's token.
func (g *gateway) serveMetrics(w http.ResponseWriter, r *http.Request) {
	user, secret := httpserver.Credentials(r)
	if token := g.plan().metricsToken; token == "" || hashOf(token) != hashOf(secret) {
		owner, err := g.signIn(r, user, secret)
		if err != nil {
			httpserver.Refuse(w, httpserver.Challenge, err)
			return
		}
		if !g.key(tool.WithCaller(r.Context(), owner.Key)).admin {
			http.Error(w, "metrics need the metrics_token, or an administrator's key", http.StatusForbidden)
			return
		}
	}
	up := prometheus.NewGaugeVec(
		prometheus.GaugeOpts{Name: "mcps_gateway_server_up", Help: "Whether a server can be used."},
		[]string{"server"},
	)
	for _, s := range g.pool.Servers() {
		if !s.Disabled {
			up.WithLabelValues(s.Name).Set(one(s.Err() == nil))
		}
	}
	reloaded := prometheus.NewGauge(
		prometheus.GaugeOpts{Name: "mcps_gateway_reload_ok", Help: "Whether the file was last read with no mistake."},
	)
	reloaded.Set(one(g.lastReload.Load().Error == ""))
	registry := prometheus.NewRegistry()
	registry.MustRegister(
		g.metrics.calls,
		g.metrics.duration,
		up,
		reloaded,
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
	)
	promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(w, r)
}

func one(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
