package engines

import (
	"context"
	"crypto/sha256"
	"errors"
	"sync"
	"time"

	"github.com/weft/weft/internal/fetch"
)

// maxAges bounds how many sources a server keeps the age of.
const maxAges = 4096

// ages remembers when the server of each source was last asked.
type ages struct {
	limit time.Duration

	mu    sync.Mutex
	asked map[[sha256.Size]byte]time.Time
	// answers has, if there is no limit, the one fetch of each source.
	answers map[[sha256.Size]byte]func() (string, error)
}

// once gives all callers the first one's answer, so that no two parts of a command see different content.
func (a *ages) once(key [sha256.Size]byte, ask func() (string, error)) (string, error) {
	a.mu.Lock()
	if a.answers[key] == nil {
		a.answers[key] = sync.OnceValues(ask)
	}
	answer := a.answers[key]
	a.mu.Unlock()
	return answer()
}

// due reports whether it is this caller's turn to ask again. Other callers go on
// with the cache meanwhile. What an earlier process cached is of unknown age, so it is due.
func (a *ages) due(key [sha256.Size]byte) bool {
	if a.limit < 0 {
		return false
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if at, ok := a.asked[key]; ok && time.Since(at) < a.limit {
		return false
	}
	if a.asked == nil || len(a.asked) >= maxAges {
		a.asked = map[[sha256.Size]byte]time.Time{}
	}
	a.asked[key] = time.Now()
	return true
}

// fetchFresh asks the server again when that is due.
func (e *Engines) fetchFresh(ctx context.Context, client fetch.Client, lang *Language, source string) (string, error) {
	// The cache keeps an answer for each login, so each has its own age.
	key := sha256.Sum256([]byte(lang.Name + "\x00" + source + "\x00" + client.Credentials.For(hostOf(source)).Secret()))
	switch {
	case e.ages.limit == 0:
		return e.ages.once(key, func() (string, error) { return e.refresh(ctx, client, lang, source) })
	case e.ages.due(key):
		return e.refresh(ctx, client, lang, source)
	default:
		return e.fetchRemote(ctx, client, lang, source)
	}
}

// refresh asks the server. While that is down, the last answer stands.
func (e *Engines) refresh(ctx context.Context, client fetch.Client, lang *Language, source string) (string, error) {
	fresh := client
	fresh.Policy = fetch.Refresh
	path, err := e.fetchRemote(ctx, fresh, lang, source)
	if errors.Is(err, fetch.ErrUnreachable) {
		client.Offline = true
		if cached, cacheErr := e.fetchRemote(ctx, client, lang, source); cacheErr == nil {
			return cached, nil
		}
	}
	return path, err
}
