package fetch

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestRetryAfter(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"":                              0,
		"3":                             3 * time.Second,
		"-3":                            0,
		"soon":                          0,
		"99999999999999":                maxRetryAfter,
		"Mon, 05 Jan 2026 10:00:04 GMT": 4 * time.Second,
		"Tue, 06 Jan 2026 10:00:00 GMT": maxRetryAfter,
	} {
		synctest.Test(t, func(t *testing.T) {
			header := http.Header{"Retry-After": {text}, "Date": {"Mon, 05 Jan 2026 10:00:00 GMT"}}
			start := time.Now()
			_ = Options{Attempts: 2, Backoff: 1}.Retry(t.Context(), func(context.Context) error {
				return statusError(&http.Response{StatusCode: http.StatusTooManyRequests, Header: header})
			})
			if got := time.Since(start); got != max(want, 1) {
				t.Errorf("%q: waited %s, want %s", text, got, want)
			}
		})
	}
}

// A slowServer takes one byte of an upload a second.
type slowServer struct{}

func (slowServer) RoundTrip(req *http.Request) (*http.Response, error) {
	for err := error(nil); err == nil; _, err = req.Body.Read(make([]byte, 1)) {
		time.Sleep(time.Second)
	}
	return &http.Response{StatusCode: http.StatusCreated, Body: http.NoBody}, req.Context().Err()
}

func TestLongUploadIsNotSilence(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		req := (&http.Request{Body: io.NopCloser(strings.NewReader(strings.Repeat("x", 100)))}).WithContext(t.Context())
		resp, err := watchful{slowServer{}, Options{Silence: 30 * time.Second}}.RoundTrip(req)
		if err == nil {
			err = resp.Body.Close()
		}
		if err != nil {
			t.Error(err)
		}
	})
}
