package client

import (
	"context"
	"log/slog"

	"github.com/slurmclient/slurm-client/internal/transport"
)

// RequestReport describes one request to slurmrestd, with all its attempts. A
// verb may make several. Its fields are:
//
//	Operation      the spec's name less the version, such as "slurm_get_job"; fit for a metric's label
//	StatusCode     the HTTP status of the last reply, or 0
//	Attempts       how often it was sent
//	BytesSent      the size of the bodies sent
//	BytesReceived  the size of the bodies received
//	Duration       the time from the first wait to the last reply
//	Err            set if no reply came, or one with a status of 400 or more
type RequestReport = transport.Report

// observed joins a hook and a logger, either of which may be nil.
func observed[E any](hook func(context.Context, E), logger *slog.Logger, log func(context.Context, *slog.Logger, E)) func(context.Context, E) {
	if logger == nil {
		return hook
	}
	return func(ctx context.Context, event E) {
		log(ctx, logger, event)
		if hook != nil {
			hook(ctx, event)
		}
	}
}

func logRequest(ctx context.Context, logger *slog.Logger, r RequestReport) {
	attrs := []slog.Attr{
		slog.String("operation", r.Operation), slog.Int("status", r.StatusCode), slog.Int("attempts", r.Attempts),
		slog.Int64("sent", r.BytesSent), slog.Int64("received", r.BytesReceived), slog.Duration("duration", r.Duration),
	}
	if r.Err != nil {
		attrs = append(attrs, slog.String("error", r.Err.Error()))
	}
	logger.LogAttrs(ctx, slog.LevelDebug, "slurm request", attrs...)
}

func logWarning(ctx context.Context, logger *slog.Logger, w Warning) {
	logger.InfoContext(ctx, "slurm warning", "verb", w.Verb, "kind", w.Kind, "key", string(w.Key), "description", w.Description)
}
