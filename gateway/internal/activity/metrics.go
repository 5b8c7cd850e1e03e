package activity

import (
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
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

// Metrics returns the handler for one visit of Prometheus. usable has the state of each server.
func (r *Recorder) Metrics(usable map[string]bool, reloadOK bool) http.Handler {
	up := prometheus.NewGaugeVec(
		prometheus.GaugeOpts{Name: "mcps_gateway_server_up", Help: "Whether a server can be used."},
		[]string{"server"},
	)
	for server, isUsable := range usable {
		up.WithLabelValues(server).Set(one(isUsable))
	}
	reloaded := prometheus.NewGauge(
		prometheus.GaugeOpts{Name: "mcps_gateway_reload_ok", Help: "Whether the file was last read with no mistake."},
	)
	reloaded.Set(one(reloadOK))
	registry := prometheus.NewRegistry()
	registry.MustRegister(
		r.metrics.calls,
		r.metrics.duration,
		up,
		reloaded,
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
	)
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
}

func one(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
