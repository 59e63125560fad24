package crossplane

import (
	"crypto/rand"
	"crypto/sha256"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/utils/lru"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// CacheLimits bound the cache of replies. It is off unless Entries and Bytes are positive.
type CacheLimits struct {
	Entries int
	Bytes   int64
	// TTL is how long an entry is used. Zero means until it is pushed out.
	TTL time.Duration
}

// CacheStats describe the cache of replies.
type CacheStats struct{ Hits, Misses, Entries, Bytes int64 }

// CacheStats returns zeros if the cache is off.
func (f *Function) CacheStats() CacheStats {
	c := f.cache
	if c == nil {
		return CacheStats{}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return CacheStats{Hits: c.hits.Load(), Misses: c.misses.Load(), Entries: int64(c.entries.Len()), Bytes: c.bytes}
}

type cacheKey [sha256.Size]byte

// A cache holds the most recently used replies. The key covers the whole request
// but for its tag and its observed composed resources. Those are compared on a
// hit, and only if the program read them.
type cache struct {
	limits CacheLimits
	// salt makes a key say nothing of the credentials that went into it.
	salt         string
	hits, misses atomic.Int64

	mu      sync.Mutex
	entries *lru.Cache // Of *cacheEntry, by cacheKey.
	bytes   int64
}

// A cacheEntry never changes once it is stored.
type cacheEntry struct {
	observed *cacheKey
	proofs   []*proof
	reply    []byte
	size     int64
	stored   time.Time
}

func newCache(limits CacheLimits) *cache {
	if limits.Entries <= 0 || limits.Bytes <= 0 {
		return nil
	}
	c := &cache{limits: limits, salt: rand.Text()}
	c.entries = lru.NewWithEvictionFunc(limits.Entries, func(_ lru.Key, value any) {
		e, _ := value.(*cacheEntry)
		c.bytes -= e.size
	})
	return c
}

func shallowCopy(req *fnv1.RunFunctionRequest) *fnv1.RunFunctionRequest {
	out := &fnv1.RunFunctionRequest{}
	req.ProtoReflect().Range(func(field protoreflect.FieldDescriptor, v protoreflect.Value) bool {
		out.ProtoReflect().Set(field, v)
		return true
	})
	return out
}

func (c *cache) keyOf(req *fnv1.RunFunctionRequest) cacheKey {
	rest := shallowCopy(req)
	rest.Meta = &fnv1.RequestMeta{Capabilities: req.GetMeta().GetCapabilities()}
	rest.Observed = &fnv1.State{Composite: req.GetObserved().GetComposite()}
	return c.hash(rest)
}

func (c *cache) observedKey(call *call) cacheKey {
	return c.hash(&fnv1.State{Resources: call.observed()})
}

func (c *cache) hash(m proto.Message) cacheKey {
	data, err := proto.MarshalOptions{Deterministic: true}.MarshalAppend([]byte(c.salt), m)
	if err != nil {
		data = []byte(rand.Text()) // What cannot be encoded matches nothing.
	}
	return sha256.Sum256(data)
}

// get returns a reply of the caller's own, or nil.
func (c *cache) get(key cacheKey, call *call, holds func(*proof) bool) *fnv1.RunFunctionResponse {
	value, _ := c.entries.Get(key)
	e, _ := value.(*cacheEntry)
	rsp := &fnv1.RunFunctionResponse{}
	if e == nil || c.limits.TTL > 0 && time.Since(e.stored) > c.limits.TTL ||
		e.observed != nil && *e.observed != c.observedKey(call) ||
		slices.ContainsFunc(e.proofs, func(p *proof) bool { return !holds(p) }) ||
		proto.Unmarshal(e.reply, rsp) != nil {
		c.misses.Add(1)
		return nil
	}
	c.hits.Add(1)
	return rsp
}

func (c *cache) put(key cacheKey, call *call, rsp *fnv1.RunFunctionResponse) {
	const overhead = 1024 // Roughly what an entry's structures take.
	reply, err := proto.Marshal(rsp)
	e := &cacheEntry{proofs: call.proofs, reply: reply, size: int64(len(reply)) + overhead, stored: time.Now()}
	for _, p := range e.proofs {
		e.size += int64(len(p.program.Source) + len(p.program.Dependencies))
	}
	if err != nil || e.size > c.limits.Bytes {
		return
	}
	if call.readObserved.Load() {
		e.observed = new(c.observedKey(call))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Remove(key) // Replacing it would not take its size off.
	c.entries.Add(key, e)
	for c.bytes += e.size; c.bytes > c.limits.Bytes; {
		c.entries.RemoveOldest()
	}
}
