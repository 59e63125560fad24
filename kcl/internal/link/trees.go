package link

import (
	"sync"

	"k8s.io/utils/lru"
)

// The trees of texts from minKept bytes on are kept, for maxKept bytes in all. A tree is up to ten times its text.
const minKept, maxKept = 4 << 10, 4 << 20

// trees spare a program's types from being read again for each edit of it, and for each copy that explains a failure.
var trees struct {
	sync.Mutex
	byText *lru.Cache
	bytes  int
}

func parse(src string) *syntaxTree {
	if len(src) < minKept || len(src) > maxKept {
		return parseAnew(src)
	}
	trees.Lock()
	if trees.byText == nil {
		trees.byText = lru.NewWithEvictionFunc(0, func(text lru.Key, _ any) { trees.bytes -= len(text.(string)) }) //nolint:errcheck // Each key is a text.
	}
	held, _ := trees.byText.Get(src)
	trees.Unlock()
	if tree, ok := held.(*syntaxTree); ok {
		return tree
	}
	tree := parseAnew(src)
	trees.Lock()
	defer trees.Unlock()
	trees.byText.Remove(src) // Another goroutine may have been quicker.
	trees.byText.Add(src, tree)
	for trees.bytes += len(src); trees.bytes > maxKept; {
		trees.byText.RemoveOldest()
	}
	return tree
}
