// Package kustomize runs kustomize: for kustomize.build, and on a folder that is to be checked (folder.go).
//
// kustomize's library has no hooks but its file system, so a build is prepared
// there. Each kustomization that it will meet is read first, and put into an
// overlay (overlay.go) with its remote parts replaced by pinned copies (plan.go,
// remote.go). That also shows which custom kinds the build has. Their marks reach
// kustomize as a schema (custom.go) and as field specs (fields.go). References
// between objects say more than a field spec can, and are followed afterwards
// (references.go). Built-in kinds are left to kustomize alone. A failure is
// traced to its field in faults.go, generators.go and bisect.go, and cleared of
// what kustomize quotes in secrets.go. kustomize itself runs in a worker process,
// which can be stopped (worker.go).
package kustomize

import (
	"context"
	"errors"
	"fmt"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/schemas/registry"
)

// Pins hold the commit or the digest of each remote resource.
type Pins interface {
	// Pin returns "" for a key that has none.
	Pin(key string) string
	SetPin(key, pin string)
}

// Options are what a project offers to [Function].
type Options struct {
	// Root is the folder that paths start from.
	Root string
	Pins Pins
	// Limits bound each run of kustomize.
	Limits engine.Limits
	// Fetch gets remote resources.
	Fetch fetch.Client
	// Overlay stands in for files that exist.
	Overlay document.Overlay
	// Admit, if set, is asked about each local folder that a program uses as a base.
	Admit func(dir string) error
	// Source, if set, is told of each local file that a [Folder] reads.
	Source func(path string)
	// Registry is called only for a build that has custom resources.
	Registry func(context.Context) (*registry.Registry, diag.List, error)
}

// Function returns build(kustomization, resources), which gives a list of manifests.
func Function(opts Options) engine.Function {
	return func(ctx context.Context, call engine.Call) (*document.Node, error) {
		kustomization, resources, err := arguments(call)
		if err != nil {
			return nil, err
		}
		p := newPlan(opts, disk.Real(opts.Root), call)
		manifests, err := p.build(ctx, kustomization, resources)
		if err != nil {
			return nil, p.atArgument(p.reword(err))
		}
		return document.NewArray(manifests...), nil
	}
}

func arguments(call engine.Call) (kustomization *document.Node, resources []*document.Node, err error) {
	for _, keyword := range call.Keywords.Fields() {
		if keyword.Key() != "kustomization" && keyword.Key() != "resources" {
			return nil, nil, fmt.Errorf("there is no argument %q, only kustomization and resources", keyword.Key())
		}
	}
	rest := call.Args.Items()
	take := func(name string) *document.Node {
		value := call.Keywords.Get(name)
		if value == nil && len(rest) > 0 {
			value, rest = rest[0], rest[1:]
		}
		return value
	}
	switch kustomization, given := take("kustomization"), take("resources"); {
	case kustomization.Type() != document.Object:
		return nil, nil, errors.New("the kustomization must be an object")
	case given.Type() != document.Array && given.Type() != document.Null:
		return nil, nil, errors.New("the resources must be a list of manifests")
	case len(rest) > 0:
		return nil, nil, errors.New("there are two arguments, kustomization and resources")
	default:
		return kustomization, given.Items(), nil
	}
}
