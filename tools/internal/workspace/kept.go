package workspace

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"sync/atomic"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/utils/lru"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/schemas/check"
	"github.com/weft/weft/schemas/registry"
	"github.com/weft/weft/schemas/source"
)

// maxKept bounds the entries of [kept]. A checker remembers each misspelt kind too, so it serves only maxPasses times.
const maxKept, maxPasses = 128, 2000

// kept has what one check can leave to the next: schemas that are decoded, rules that are compiled, and a cluster's answers.
type kept struct {
	entries *lru.Cache
	seed    maphash.Seed
}

func newKept() kept { return kept{lru.New(maxKept), maphash.MakeSeed()} }

// keep returns the value of a key. If there is none, it keeps what build gives, unless that fails.
func keep[K comparable, V any](k kept, key K, build func() (V, error)) (V, error) {
	held, _ := k.entries.Get(key)
	if v, ok := held.(V); ok {
		return v, nil
	}
	v, err := build()
	if err == nil {
		k.entries.Add(key, v)
	}
	return v, err
}

func (k kept) checker(known *registry.Registry) *check.Checker {
	type counted struct {
		*check.Checker
		passes atomic.Int64
	}
	c, _ := keep(k, known, func() (*counted, error) { return &counted{Checker: check.New(known, check.Options{})}, nil })
	if c.passes.Add(1) == maxPasses {
		k.entries.Remove(known)
	}
	return c.Checker
}

// bundled returns a registry with the schemas of some packages added.
func (k kept) bundled(known *registry.Registry, archives []engine.File) (*registry.Registry, error) {
	type bundle struct {
		known    *registry.Registry
		archives string
	}
	key := bundle{known: known}
	for _, a := range archives {
		key.archives += fmt.Sprintf("%q %x ", a.Place, maphash.Bytes(k.seed, a.Data))
	}
	return keep(k, key, func() (more *registry.Registry, err error) {
		more = known.With(nil)
		for _, a := range archives {
			err = errors.Join(err, more.AddArchive(a.Place, a.Data))
		}
		return more, err
	})
}

// ask is [source.ClusterObjects], once for each kind that the cluster gives an answer about.
func (k kept) ask(ctx context.Context, cluster string, id registry.ID) ([]*document.Document, error) {
	type question struct {
		cluster string
		id      registry.ID
	}
	type answer struct {
		docs      []*document.Document
		forbidden error
	}
	a, err := keep(k, question{cluster, id}, func() (answer, error) {
		docs, err := source.ClusterObjects(ctx, cluster, id)
		if apierrors.IsForbidden(err) {
			return answer{docs, err}, nil
		}
		return answer{docs: docs}, err
	})
	if err == nil {
		err = a.forbidden
	}
	return a.docs, err
}
