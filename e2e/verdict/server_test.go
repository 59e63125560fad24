package verdict

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"

	"github.com/weft/weft/e2e/cluster"
	"github.com/weft/weft/e2e/internal/object"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/registry"
)

// A server is a real one, with Weft's registry for its version.
type server struct {
	*cluster.Cluster
	client dynamic.Interface
	known  *registry.Registry
	minor  string
}

// start gives the server all that a cluster may have: privileged pods, both IP families and any node port.
func start(t *testing.T, flags ...string) *server {
	t.Helper()
	s := &server{Cluster: cluster.ForTest(t, append(flags, "--allow-privileged", "--service-cluster-ip-range=10.0.0.0/16,fd00::/112", "--service-node-port-range=1-65535")...)}
	config := s.Config()
	config.WarningHandler, config.WarningHandlerWithContext = nil, warningsToContext{}
	s.client = dynamic.NewForConfigOrDie(config)
	version, err := discovery.NewDiscoveryClientForConfigOrDie(config).ServerVersion()
	if err != nil {
		t.Fatal(err)
	}
	s.minor = version.Major + "." + version.Minor
	if s.known, _, err = registry.Open(t.Context(), registry.Options{Sources: []string{"k8s:" + s.minor}}); err != nil {
		t.Fatal(err)
	}
	return s
}

type warningsToContext struct{}

func (key warningsToContext) HandleWarningHeaderWithContext(ctx context.Context, _ int, _, text string) {
	if a, ok := ctx.Value(key).(*answer); ok {
		a.warnings = append(a.warnings, text)
	}
}

// An answer is the server's verdict, unless it is void, as for a name that is taken.
type answer struct {
	refusal  string
	warnings []string
	void     bool
	object   *unstructured.Unstructured
}

func (s *server) kind(o object.Map) *schemas.Kind {
	k, _ := s.known.Kind(registry.ID(object.TypeOf(o)))
	return k
}

func (s *server) resource(o object.Map) dynamic.ResourceInterface {
	k := s.kind(o)
	r := s.client.Resource(schema.GroupVersionResource{Group: k.Group, Version: k.Version, Resource: k.Plural})
	if namespace := wrap(o).GetNamespace(); k.Namespaced && namespace != "" {
		return r.Namespace(namespace)
	} else if k.Namespaced {
		return r.Namespace(metav1.NamespaceDefault)
	}
	return r
}

func wrap(o object.Map) *unstructured.Unstructured { return &unstructured.Unstructured{Object: o} }

func ask(ctx context.Context, send func(context.Context) (*unstructured.Unstructured, error)) (a answer) {
	var err error
	a.object, err = send(context.WithValue(ctx, warningsToContext{}, &a))
	status, answered := errors.AsType[*apierrors.StatusError](err)
	switch {
	case err == nil:
	// A Binding that is valid gets as far as looking for its pod.
	case apierrors.IsNotFound(err) && status.ErrStatus.Details.Kind == "pods":
	case !answered || apierrors.IsAlreadyExists(err) || apierrors.IsConflict(err) || apierrors.IsNotFound(err):
		a.void = true
	default:
		a.refusal = err.Error()
	}
	return a
}

var dryRun = []string{metav1.DryRunAll}

func (s *server) create(ctx context.Context, o object.Map) answer {
	return ask(ctx, func(ctx context.Context) (*unstructured.Unstructured, error) {
		return s.resource(o).Create(ctx, wrap(o), metav1.CreateOptions{DryRun: dryRun, FieldValidation: "Strict"})
	})
}

func (s *server) replace(ctx context.Context, o object.Map) answer {
	return ask(ctx, func(ctx context.Context) (*unstructured.Unstructured, error) {
		return s.resource(o).Update(ctx, wrap(o), metav1.UpdateOptions{DryRun: dryRun, FieldValidation: "Strict"})
	})
}

func (s *server) patch(ctx context.Context, o object.Map, patch []byte) answer {
	return ask(ctx, func(ctx context.Context) (*unstructured.Unstructured, error) {
		return s.resource(o).Patch(ctx, wrap(o).GetName(), types.MergePatchType, patch, metav1.PatchOptions{DryRun: dryRun, FieldValidation: "Strict"})
	})
}

func (s *server) store(ctx context.Context, o object.Map) (object.Map, error) {
	stored, err := s.resource(o).Create(ctx, wrap(o), metav1.CreateOptions{FieldValidation: "Strict"})
	if err != nil {
		return nil, fmt.Errorf("cannot store %s: %w", describe(o), err)
	}
	return stored.Object, nil
}

func describe(o object.Map) string {
	return strings.TrimSpace(wrap(o).GetKind() + " " + wrap(o).GetName())
}

func documents(objects ...object.Map) (docs []*document.Document) {
	for i, o := range objects {
		read, _ := document.Read(fmt.Sprint("object", i), []byte(object.JSON(o)))
		docs = append(docs, read...)
	}
	return docs
}
