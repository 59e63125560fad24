// Package standin keeps from a program the parts of a chart's objects that it only passes on.
//
// Where the text of a program shows that it cannot look into a part ([engine.Sight]), the host's functions
// give it a small stand-in, which is replaced in all that leaves the program. For most programs that is
// the schemas of CRDs, which are most of the bytes. If a stand-in leaves changed, or as text, the
// program must run again without any.
package standin

import (
	"context"
	"crypto/sha256"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/schemas/crd"
)

// Mark begins the one key of each stand-in, and is in no other text. The keys differ, so two that are merged are neither.
const Mark = "weft_stand_in_7316402958114_"

// ErrSpoilt means that the program has done more with a stand-in than to pass it on.
var ErrSpoilt = errors.New("the program has used a value that was kept from it")

// A Set has what the stand-ins of one run stand for. The zero value is empty.
type Set struct {
	mu    sync.Mutex
	parts map[string]*document.Node
	// keys are by the digest of a part, as equal parts must have equal stand-ins.
	keys map[[sha256.Size]byte]string
}

// IsEmpty reports whether the program has got no stand-in.
func (s *Set) IsEmpty() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.parts) == 0
}

// Wrap returns a function that gives and takes stand-ins. The answer of f must be a list of manifests.
func (s *Set) Wrap(f engine.Function) engine.Function {
	return func(ctx context.Context, call engine.Call) (*document.Node, error) {
		var err, other error
		call.Args, err = s.Restore(call.Args)
		if call.Keywords, other = s.Restore(call.Keywords); err != nil || other != nil {
			return nil, ErrSpoilt
		}
		answer, err := f(ctx, call)
		if err != nil || call.Sight == nil {
			return answer, err
		}
		sight, reached := call.Sight(), map[string]bool{}
		reaches := func(field *document.Node) bool {
			if _, isKnown := reached[field.Key()]; !isKnown {
				reached[field.Key()] = field.Key() == engine.Items || sight.Reaches(field.Key())
			}
			return reached[field.Key()]
		}
		reachesSchemas := sight.Reaches("versions", "openAPIV3Schema")
		return document.ArrayOf(answer.Items(), func(object *document.Node) *document.Node {
			if !slices.ContainsFunc(object.Fields(), reaches) {
				return s.reduce(object)
			}
			for _, field := range object.Fields() {
				if key := field.Key(); !reaches(field) {
					object = object.With(s.reduce(field), key)
				} else if key == "spec" && !reachesSchemas && object.Get("kind").Text() == "CustomResourceDefinition" {
					object = crd.WithSchemas(object, s.reduce)
				}
			}
			return object
		}), nil
	}
}

// reduce replaces the outermost objects that hold no null. A program's settings can leave nulls out.
func (s *Set) reduce(part *document.Node) *document.Node {
	switch {
	case part.Type() < document.Array:
		return part
	case part.Type() == document.Object && !part.HasNull():
		return document.NewObject(document.NewInt(0).As(s.add(part)))
	}
	children := slices.Clone(part.Children())
	for i, child := range children {
		children[i] = s.reduce(child).As(child.Key())
	}
	return part.Holding(children)
}

func (s *Set) add(part *document.Node) (key string) {
	digest := document.Digest(part)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.parts == nil {
		s.parts, s.keys = map[string]*document.Node{}, map[[sha256.Size]byte]string{}
	}
	if s.keys[digest] == "" {
		key = Mark + strconv.Itoa(len(s.parts))
		s.parts[key], s.keys[digest] = part, key
	}
	return s.keys[digest]
}

// Restore returns a value with the parts in place of their stand-ins, or fails with [ErrSpoilt].
func (s *Set) Restore(value *document.Node) (_ *document.Node, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.parts) == 0 || value == nil {
		return value, nil
	}
	var restore func(n *document.Node) *document.Node
	restore = func(n *document.Node) *document.Node {
		if fields := n.Fields(); len(fields) == 1 && fields[0].Spelling() == "0" && s.parts[fields[0].Key()] != nil {
			return s.parts[fields[0].Key()]
		}
		if strings.Contains(n.Text(), Mark) {
			err = ErrSpoilt
		}
		var children []*document.Node
		for i, child := range n.Children() {
			if strings.Contains(child.Key(), Mark) {
				err = ErrSpoilt
			}
			if whole := restore(child); whole != child {
				if children == nil {
					children = slices.Clone(n.Children())
				}
				children[i] = whole.As(child.Key())
			}
		}
		if children == nil {
			return n
		}
		return n.Holding(children)
	}
	return restore(value), err
}

// Reach cuts a route at the stand-in that it would enter in a value.
func Reach(value *document.Node, route document.Route) document.Route {
	for i := range route {
		if value = value.Follow(route[i : i+1]); len(value.Fields()) == 1 && strings.HasPrefix(value.Fields()[0].Key(), Mark) {
			return route[:i+1]
		}
	}
	return route
}
