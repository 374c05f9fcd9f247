// Package retry repeats a request for as long as its caller judges that the failure may pass.
package retry

import (
	"context"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// Do calls try until it succeeds. After each failure it asks delay how long to wait, and whether to try again at all.
// Its error is that of the last try, or the cause of ctx if that ends a wait.
func Do[T any](ctx context.Context, try func() (T, error), delay func(error) (wait time.Duration, again bool)) (T, error) {
	var next backoff.ConstantBackOff
	return backoff.Retry(ctx, func() (T, error) {
		result, err := try()
		if err == nil {
			return result, nil
		}
		var again bool
		if next.Interval, again = delay(err); !again {
			err = backoff.Permanent(err)
		}
		return result, err
	}, backoff.WithBackOff(&next), backoff.WithMaxElapsedTime(0))
}

// After returns how long a response asks its client to wait, up to a day, and whether it asks at all.
func After(header http.Header) (time.Duration, bool) {
	seconds, value := math.NaN(), header.Get("Retry-After")
	if ms, err := strconv.ParseFloat(header.Get("Retry-After-Ms"), 64); err == nil {
		seconds = ms / 1000
	} else if s, err := strconv.ParseFloat(value, 64); err == nil {
		seconds = s
	} else if date, err := http.ParseTime(value); err == nil {
		seconds = time.Until(date).Seconds()
	}
	if math.IsNaN(seconds) {
		return 0, false
	}
	const day = 24 * 60 * 60
	return time.Duration(min(max(seconds, 0), day) * float64(time.Second)), true
}
