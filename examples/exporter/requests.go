package main

import (
	"strconv"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/slurmclient/slurm-client/client"
)

// countRequests registers the metrics of the client's requests, and returns the function that feeds them.
func countRequests(registry prometheus.Registerer) func(client.RequestReport) {
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return promauto.With(registry).NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	requests := counter("slurm_client_requests_total", "Requests to slurmrestd by HTTP status, which is 0 if no reply came.", "operation", "code")
	attempts := counter("slurm_client_attempts_total", "Times that a request was sent, retries included.", "operation")
	bytes := counter("slurm_client_bytes_total", "Size of the bodies sent and received.", "operation", "direction")
	duration := promauto.With(registry).NewHistogramVec(prometheus.HistogramOpts{
		Name: "slurm_client_request_duration_seconds", Help: "Time of a request with all its attempts.",
		Buckets: prometheus.ExponentialBuckets(0.002, 4, 9), // up to the client's timeout
	}, []string{"operation"})
	return func(r client.RequestReport) {
		requests.WithLabelValues(r.Operation, strconv.Itoa(r.StatusCode)).Inc()
		attempts.WithLabelValues(r.Operation).Add(float64(r.Attempts))
		bytes.WithLabelValues(r.Operation, "sent").Add(float64(r.BytesSent))
		bytes.WithLabelValues(r.Operation, "received").Add(float64(r.BytesReceived))
		duration.WithLabelValues(r.Operation).Observe(r.Duration.Seconds())
	}
}
