package transport

import (
	"context"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

// newRetrier repeats a request for as long as its attempts say that they may be repeated.
func newRetrier(inner *http.Client, maxRetries int) *retryablehttp.Client {
	return &retryablehttp.Client{
		HTTPClient:   inner,
		RetryMax:     maxRetries,
		RetryWaitMin: 200 * time.Millisecond,
		RetryWaitMax: 5 * time.Second,
		CheckRetry: func(ctx context.Context, _ *http.Response, _ error) (bool, error) {
			return exchangeOf(ctx).retry && ctx.Err() == nil, nil
		},
		Backoff:      backoff,
		ErrorHandler: retryablehttp.PassthroughErrorHandler,
	}
}

// backoff doubles the wait each time, and spreads callers over its upper half.
func backoff(least, most time.Duration, attempt int, _ *http.Response) time.Duration {
	wait := min(least<<min(attempt, 16), most)
	return wait/2 + rand.N(wait/2)
}
