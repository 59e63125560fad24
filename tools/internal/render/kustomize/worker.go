package kustomize

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/url"
	"slices"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/tools/internal/render/isolate"
)

var builds isolate.Service

func init() { builds = isolate.Offer(serveBuild) } //nolint:gochecknoinits // A worker never reaches main.

// An order asks a worker for one build.
type order struct {
	// Root is the top layer's folder, and Last the file that is read after all generators have run.
	Root, Last string
	// OpenAPI has the custom kinds. HasOwnSchema tells that a layer brings more.
	OpenAPI                      []byte
	HasOwnSchema, Sorts, Reaches bool
}

// An outcome has the resources of a build with their earlier names, or else a fault.
type outcome struct {
	Resources     []*yaml.Node
	ClusterScoped []resid.Gvk
	Fault         string
	// Log is what kustomize has warned of. It may hold secrets.
	Log string
}

// A message from a worker is the outcome, or else a question about a path (overlay.go).
type message struct {
	Outcome *outcome
	Asks    question
	Path    string
}

// place has a worker do the build, and answers for its files meanwhile.
func (o order) place(ctx context.Context, limits engine.Limits, files overlay) (got *outcome, err error) {
	err = builds.Call(ctx, limits, "kustomize", func(c *isolate.Conn) error {
		var m message
		err := c.Ask(o, &m)
		for err == nil && m.Outcome == nil {
			a := files.answer(m.Asks, m.Path)
			m = message{}
			err = c.Ask(a, &m)
		}
		got = m.Outcome
		return err
	})
	return got, err
}

func serveBuild(c *isolate.Conn) error {
	var o order
	if err := c.Receive(&o); err != nil {
		return err
	}
	// A plugin's configuration can be made by a build of its own, so no plan can find each URL in one.
	http.DefaultTransport = &http.Transport{Proxy: func(*http.Request) (*url.URL, error) {
		return nil, errors.New("a plugin cannot read a URL; use the kustomization's own field for it")
	}}
	var logged bytes.Buffer
	defer log.SetOutput(log.Writer())
	log.SetOutput(&logged)
	got, err := o.fill(c)
	if got.Log = logged.String(); err != nil {
		got.Fault = err.Error()
	}
	return c.Send(message{Outcome: &got})
}

// fill leaves on each resource the annotations that hold its earlier names. kustomize removes them by a
// list, which it also needs whenever a generator merges or replaces. So the list is emptied only when the
// last validator, an empty file that stands after all generators, is read.
func (o order) fill(c *isolate.Conn) (got outcome, err error) {
	annotations := resource.BuildAnnotations
	defer func() { resource.BuildAnnotations = annotations }()
	defer recoverAs(&err)
	// The built-in schema is slow to parse, so it stays unless something joined it.
	if o.OpenAPI != nil || o.HasOwnSchema {
		openapi.ResetOpenAPI()
		defer openapi.ResetOpenAPI()
	}
	if o.OpenAPI != nil {
		if err := openapi.AddSchema(o.OpenAPI); err != nil {
			return got, fmt.Errorf("kustomize cannot read the schemas of the custom kinds: %w", err)
		}
	}
	options := krusty.MakeDefaultOptions()
	options.Reorder = krusty.ReorderOptionNone
	if o.Reaches {
		options.LoadRestrictions = types.LoadRestrictionsNone
	}
	if o.Sorts {
		options.Reorder = krusty.ReorderOptionUnspecified // Any other draws a warning about a flag.
	}
	built, err := krusty.MakeKustomizer(options).Run(callersFiles{filesys.MakeFsOnDisk(), c, func(path string) {
		if path == o.Last {
			resource.BuildAnnotations = nil
		}
	}}, o.Root)
	if err != nil {
		return got, err
	}
	for _, r := range built.Resources() {
		got.Resources = append(got.Resources, r.YNode())
		for _, id := range append(r.PrevIds(), r.CurId()) {
			if id.IsClusterScoped() && !slices.Contains(got.ClusterScoped, id.Gvk) {
				got.ClusterScoped = append(got.ClusterScoped, id.Gvk)
			}
		}
	}
	return got, nil
}

// recoverAs is to be deferred. kustomize panics at some bad input, such as a malformed openapi file.
func recoverAs(err *error) {
	if failure := recover(); failure != nil {
		*err = fmt.Errorf("kustomize failed: %v", failure)
	}
}
