package pipeline

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/internal/bookkeeping"
	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/yamllayout"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/export"
	"github.com/weft/weft/schemas/registry"
)

const (
	// openAPIVariable tells an exec function the path of the schemas of its input.
	openAPIVariable = "WEFT_OPENAPI"
	// openAPIAnnotation asks for them as an item, when it is "true" on a function's config.
	openAPIAnnotation = "weft.dev/openapi"
)

// runWithSchemas runs f. The definitions among all count, selected or not.
func (r *Renderer) runWithSchemas(ctx context.Context, f krm.Function, list *krm.List, all []*yaml.RNode) error {
	if input := list.Items; r.opts.Registry != nil {
		list.OpenAPI = sync.OnceValues(func() ([]byte, error) {
			known, err := r.opts.Registry(ctx, all)
			if err != nil {
				return nil, err
			}
			return r.schemas.document(known, input)
		})
	}
	if list.Config == nil || note(list.Config, openAPIAnnotation) != "true" {
		return f(ctx, list)
	}
	if list.OpenAPI == nil {
		return errors.New("its config asks for schemas, and there are none")
	}
	value, err := list.Schemas()
	if err != nil {
		return err
	}
	item := yaml.NewRNode(resource("kpt.dev/v1", "OpenAPI", "openAPI"))
	setNotes(item, bookkeeping.LegacyPath, "openapi_openAPI.yaml", bookkeeping.Path, "openapi_openAPI.yaml")
	yamllayout.Set(item.YNode(), "data", document.ToYAML(value))
	list.Items = append(slices.Clip(list.Items), item)
	err = f(ctx, list)
	// The function may have renamed it.
	list.Items = slices.DeleteFunc(list.Items, func(item *yaml.RNode) bool {
		return item.GetKind() == "OpenAPI" && item.GetApiVersion() == "kpt.dev/v1" && note(item, bookkeeping.Package) == ""
	})
	return err
}

// A schemaCache makes each document, and each file, once.
type schemaCache struct {
	mu        sync.Mutex
	documents map[schemaKey][]byte
	dir       string
}

type schemaKey struct {
	registry *registry.Registry
	kinds    string
}

// maxDocuments bounds the memory of a renderer that sees many different packages.
const maxDocuments = 64

func (c *schemaCache) document(known *registry.Registry, items []*yaml.RNode) ([]byte, error) {
	ids := map[string]registry.ID{}
	for _, item := range items {
		id := registry.ID{APIVersion: item.GetApiVersion(), Kind: item.GetKind()}
		ids[id.APIVersion+" "+id.Kind] = id
	}
	names := slices.Sorted(maps.Keys(ids))
	key := schemaKey{known, strings.Join(names, "\n")}
	c.mu.Lock()
	defer c.mu.Unlock()
	if data := c.documents[key]; data != nil {
		return data, nil
	}
	var kinds []*schemas.Kind
	for _, name := range names {
		kind, err := known.Kind(ids[name])
		if err != nil {
			return nil, err
		}
		if kind != nil {
			kinds = append(kinds, kind)
		}
	}
	data, err := export.OpenAPI(kinds, known.Augments(), export.Options{})
	if err != nil {
		return nil, err
	}
	if c.documents == nil || len(c.documents) == maxDocuments {
		c.documents = map[schemaKey][]byte{}
	}
	c.documents[key] = data
	return data, nil
}

func (c *schemaCache) file(data []byte) (name string, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.dir == "" {
		if c.dir, err = os.MkdirTemp("", "weft-openapi-"); err != nil {
			return "", err
		}
	}
	name = filepath.Join(c.dir, fmt.Sprintf("%x.json", sha256.Sum256(data)))
	if info, err := os.Stat(name); err == nil && info.Size() == int64(len(data)) {
		return name, nil
	}
	if err := os.WriteFile(name, data, 0o600); err != nil {
		return "", err
	}
	return name, nil
}

func (c *schemaCache) close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return os.RemoveAll(c.dir)
}
