package lazy

import "sync"

// A Map builds the value of each key once, when it is first asked for. The zero value is empty, and goroutines can share it.
type Map[K comparable, V any] struct{ entries sync.Map }

// Get returns what build gave for a key. Callers that ask meanwhile wait for the first.
func (m *Map[K, V]) Get(key K, build func() V) V {
	entry, ok := m.entries.Load(key)
	if !ok {
		entry, _ = m.entries.LoadOrStore(key, sync.OnceValue(build))
	}
	return entry.(func() V)() //nolint:errcheck // Nothing else is stored.
}
