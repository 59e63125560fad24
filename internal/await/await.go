// Package await gives up on work that cannot be interrupted.
package await

import "context"

// Result returns what work does, or the error of ctx if that ends first. The work then runs on unheeded.
func Result[T any](ctx context.Context, work func() (T, error)) (T, error) {
	var result, none T
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = work()
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}
