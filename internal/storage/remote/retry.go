package remote

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"time"
)

const (
	mostRetries    = 5
	firstBackoff   = time.Second
	longestBackoff = 8 * time.Second
	// The Hub's quotas start afresh every five minutes.
	longestWait   = 6 * time.Minute
	longestParsed = 24 * time.Hour
)

var spentQuota = regexp.MustCompile(`;\s*r=0\s*;\s*t=(\d+)`)

// passingError lies inside the fault of a failure that another attempt may not meet.
type passingError struct {
	wait        time.Duration // what the server asked for, if anything
	unreachable bool          // no connection was made
}

func (*passingError) Error() string { return "a passing failure" }

// Passing is what a fault wraps to be tried again, after at least that wait.
func Passing(wait time.Duration) error { return &passingError{wait: wait} }

// Retry calls attempt until it succeeds, fails for good, or has failed too often.
func (c *Client) Retry(ctx context.Context, attempt func() error) error {
	attempts := retrier{client: c}
	for {
		err := attempt()
		if err == nil {
			return nil
		}
		if err := attempts.waitAfter(ctx, err); err != nil {
			return err
		}
	}
}

// retrier paces the attempts at one request or transfer.
type retrier struct {
	client   *Client
	failures int
	underway bool
}

// progressed notes that bytes arrived, so that a long transfer outlives any number of scattered failures.
func (r *retrier) progressed() { r.failures, r.underway = 0, true }

// waitAfter returns nil when it is time for another attempt, or else the error to give up with.
func (r *retrier) waitAfter(ctx context.Context, failure error) error {
	var passing *passingError
	if !errors.As(failure, &passing) || r.failures == mostRetries || passing.wait > longestWait {
		return failure
	}
	// A machine without a network should hear so at once; a transfer should ride out a short break.
	if passing.unreachable && !r.underway {
		return failure
	}
	wait := max(passing.wait, min(firstBackoff<<r.failures, longestBackoff))
	r.failures++
	options := r.client.options
	if wait > longestBackoff {
		task := options.Board.Begin(fmt.Sprintf("Waiting %s, as %s asks", wait.Round(time.Second), options.Server), 0)
		defer task.End()
	}
	return options.Sleep(ctx, wait)
}

// RequestedWait is how long a server asks to be left alone, or 0.
func RequestedWait(header http.Header) time.Duration {
	if match := spentQuota.FindStringSubmatch(header.Get("RateLimit")); match != nil {
		return ParseSeconds(match[1]) + time.Second
	}
	after := header.Get("Retry-After")
	if date, err := http.ParseTime(after); err == nil {
		return max(0, time.Until(date))
	}
	return ParseSeconds(after)
}

func sleep(ctx context.Context, wait time.Duration) error {
	select {
	case <-time.After(wait):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// ParseSeconds returns zero for anything but a positive number.
func ParseSeconds(text string) time.Duration {
	if seconds, err := strconv.ParseFloat(text, 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, longestParsed.Seconds()) * float64(time.Second))
	}
	return 0
}
