package await

import (
	"context"
	"errors"
	"io"
	"testing"
)

func TestResult(t *testing.T) {
	if got, err := Result(t.Context(), func() (int, error) { return 1, io.EOF }); got != 1 || !errors.Is(err, io.EOF) {
		t.Errorf("finished work gives %d, %v", got, err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	got, err := Result(ctx, func() (int, error) {
		cancel()
		<-t.Context().Done()
		return 1, nil
	})
	if got != 0 || !errors.Is(err, context.Canceled) {
		t.Errorf("abandoned work gives %d, %v", got, err)
	}
}
