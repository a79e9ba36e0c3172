package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"time"

	"go.opentelemetry.io/contrib/bridges/otelslog"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/exporters/otlp/otlplog/otlploghttp"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	sdklog "go.opentelemetry.io/otel/sdk/log"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
	"go.opentelemetry.io/otel/trace/noop"

	"github.com/slurmclient/slurm-client/client"
)

const service = "slurm-exporter"

// telemetry is where spans and logs go.
type telemetry struct {
	log    *slog.Logger
	tracer trace.Tracer
	// flush sends what is left, at the end.
	flush func() error
}

// newTelemetry logs to console and, given a collector's URL, sends it spans and logs of every level.
func newTelemetry(ctx context.Context, collector string, console slog.Handler) (*telemetry, error) {
	if collector == "" {
		return &telemetry{slog.New(console), noop.Tracer{}, func() error { return nil }}, nil
	}
	// Checked here, because the exporters take a bad URL for their default.
	base, err := url.Parse(collector)
	if err != nil || base.Scheme != "http" && base.Scheme != "https" || base.Host == "" {
		return nil, errors.New("-otlp must be a URL such as http://localhost:4318")
	}
	spanOut, spanErr := otlptracehttp.New(ctx, otlptracehttp.WithEndpointURL(base.JoinPath("v1/traces").String()))
	logOut, logErr := otlploghttp.New(ctx, otlploghttp.WithEndpointURL(base.JoinPath("v1/logs").String()))
	if err := errors.Join(spanErr, logErr); err != nil {
		return nil, fmt.Errorf("setting up OpenTelemetry: %w", err)
	}
	self := resource.NewSchemaless(attribute.String("service.name", service))
	spans := sdktrace.NewTracerProvider(sdktrace.WithResource(self), sdktrace.WithBatcher(spanOut))
	logs := sdklog.NewLoggerProvider(sdklog.WithResource(self), sdklog.WithProcessor(sdklog.NewBatchProcessor(logOut)))
	return &telemetry{
		log:    slog.New(slog.NewMultiHandler(console, otelslog.NewHandler(service, otelslog.WithLoggerProvider(logs)))),
		tracer: spans.Tracer(service),
		flush: func() error {
			ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
			defer cancel()
			return errors.Join(spans.Shutdown(ctx), logs.Shutdown(ctx))
		},
	}, nil
}

// trace records a request that has just ended, as a child of any span in the caller's context.
func (t *telemetry) trace(ctx context.Context, r client.RequestReport) {
	end := time.Now()
	_, span := t.tracer.Start(ctx, r.Operation, trace.WithSpanKind(trace.SpanKindClient), trace.WithTimestamp(end.Add(-r.Duration)),
		trace.WithAttributes(
			attribute.Int("http.response.status_code", r.StatusCode), attribute.Int("slurm.attempts", r.Attempts),
			attribute.Int64("http.request.body.size", r.BytesSent), attribute.Int64("http.response.body.size", r.BytesReceived),
		))
	if r.Err != nil {
		span.SetStatus(codes.Error, r.Err.Error())
	}
	span.End(trace.WithTimestamp(end))
}
