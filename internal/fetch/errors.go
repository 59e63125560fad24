package fetch

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/conceal"
	"github.com/weft/weft/internal/fetch/cache"
)

// The reasons for which a fetch fails, to be tested with [errors.Is].
var (
	ErrUnreachable = errors.New("the server cannot be reached")
	ErrDenied      = errors.New("the server refused access")
	ErrNotFound    = errors.New("the server has no such thing")
	ErrMismatch    = cache.ErrDigest
	ErrOffline     = errors.New("it is not in the cache, and the network is off (WEFT_OFFLINE)")
)

// Errorf returns an error that has its own words, and is the given reason.
func Errorf(reason error, format string, args ...any) error {
	return conceal.Reworded(reason, fmt.Sprintf(format, args...))
}

// Near lists up to five names for a message about one that does not exist. Those
// that begin as it does come first, which for versions means the same series.
func Near(missing string, names []string) string {
	shared := func(name string) int {
		a, b, n := strings.TrimPrefix(missing, "v"), strings.TrimPrefix(name, "v"), 0
		for n < min(len(a), len(b)) && a[n] == b[n] {
			n++
		}
		return n
	}
	names = slices.Compact(slices.SortedFunc(slices.Values(names), func(a, b string) int {
		return cmp.Or(cmp.Compare(shared(b), shared(a)), cmp.Compare(b, a))
	}))
	return cmp.Or(strings.Join(names[:min(len(names), 5)], ", "), "none")
}
