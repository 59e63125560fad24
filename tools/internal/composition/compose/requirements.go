package compose

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/structpb"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/weft/weft/internal/document"
)

// A cluster answers what Crossplane would ask the API server.
type cluster struct {
	objects []*Object // Sorted by namespace and name.
	secrets map[secretKey]map[string][]byte
	openAPI OpenAPI
}

type secretKey struct{ namespace, name string }

// newCluster holds the XR, which may be nil, and what surrounds it. Of two with one identity, the later counts.
func newCluster(xr *Object, s Surroundings) (*cluster, error) {
	c := &cluster{secrets: make(map[secretKey]map[string][]byte), openAPI: s.OpenAPI}
	objects := map[string]*Object{}
	add := func(o *Object) {
		key := o.GetNamespace() + "/" + o.GetName() + "\x00" + o.GroupVersionKind().String()
		if o.GetName() == "" {
			key += fmt.Sprintf("%9d", len(objects))
		}
		objects[key] = o
	}
	if xr != nil {
		add(xr)
	}
	for i, doc := range slices.Concat(s.Observed, s.Required, s.Secrets) {
		read := ObjectOf
		if s.Loose || i < len(s.Observed) {
			read = unnamedObjectOf
		}
		o, err := read(doc)
		if err != nil {
			return nil, err
		}
		add(o)
		if doc.APIVersion == "v1" && doc.Kind == "Secret" {
			if c.secrets[secretKey{o.GetNamespace(), o.GetName()}], err = secretData(doc); err != nil {
				return nil, err
			}
		}
	}
	for _, k := range slices.Sorted(maps.Keys(objects)) {
		c.objects = append(c.objects, objects[k])
	}
	return c, nil
}

// secretData returns a Secret's data as the server would store it. No error holds a value.
func secretData(doc *document.Document) (map[string][]byte, error) {
	data := make(map[string][]byte)
	for _, n := range doc.Root.Get("data").Children() {
		value, err := base64.StdEncoding.DecodeString(n.Text())
		if err != nil || n.Type() != document.String {
			return nil, problem(doc, n.Path(), "must be base64")
		}
		data[n.Key()] = value
	}
	for _, n := range doc.Root.Get("stringData").Children() {
		if n.Type() != document.String {
			return nil, problem(doc, n.Path(), "must be a string")
		}
		data[n.Key()] = []byte(n.Text())
	}
	return data, nil
}

// state returns an object as a step observes it, with its connection details.
func (c *cluster) state(o *Object) (*fnv1.Resource, error) {
	r, err := resourceOf(o)
	if err != nil {
		return nil, err
	}
	const ref = "writeConnectionSecretToRef"
	if name := text(o, "spec", ref, "name"); name != "" {
		r.ConnectionDetails = c.secrets[secretKey{cmp.Or(o.GetNamespace(), text(o, "spec", ref, "namespace")), name}]
	}
	return r, nil
}

func resourceOf(o *Object) (*fnv1.Resource, error) {
	s, err := structpb.NewStruct(o.Object)
	if err != nil {
		return nil, fmt.Errorf("cannot encode %s %s: %w", o.GetKind(), o.GetName(), err)
	}
	return &fnv1.Resource{Resource: s}, nil
}

// supply adds to a request what is asked for. A name that matches nothing is there, and empty.
func (c *cluster) supply(req *fnv1.RunFunctionRequest, asked *fnv1.Requirements) (err error) {
	if req.RequiredResources, err = c.selectEach(req.GetRequiredResources(), asked.GetResources()); err != nil {
		return err
	}
	if req.ExtraResources, err = c.selectEach(nil, asked.GetExtraResources()); err != nil { //nolint:staticcheck // Functions for Crossplane v1 ask this way.
		return err
	}
	if req.RequiredSchemas == nil {
		req.RequiredSchemas = make(map[string]*fnv1.Schema)
	}
	for name, s := range asked.GetSchemas() {
		if req.RequiredSchemas[name], err = c.openAPI.find(s); err != nil {
			return fmt.Errorf("cannot supply the schema %q: %w", name, err)
		}
	}
	return nil
}

func (c *cluster) selectEach(into map[string]*fnv1.Resources, selectors map[string]*fnv1.ResourceSelector) (map[string]*fnv1.Resources, error) {
	if into == nil {
		into = make(map[string]*fnv1.Resources)
	}
	for name, s := range selectors {
		found := &fnv1.Resources{}
		for _, o := range c.objects {
			if !matches(s, o) {
				continue
			}
			r, err := resourceOf(o)
			if err != nil {
				return nil, err
			}
			found.Items = append(found.Items, r)
		}
		into[name] = found
	}
	return into, nil
}

// matches treats no namespace as the API does: a name is then of a cluster-scoped
// object, and labels match in every namespace.
func matches(s *fnv1.ResourceSelector, o *Object) bool {
	if o.GetAPIVersion() != s.GetApiVersion() || o.GetKind() != s.GetKind() {
		return false
	}
	if _, byName := s.GetMatch().(*fnv1.ResourceSelector_MatchName); byName {
		return o.GetName() == s.GetMatchName() && o.GetNamespace() == s.GetNamespace()
	}
	return (s.GetNamespace() == "" || s.GetNamespace() == o.GetNamespace()) &&
		labels.SelectorFromValidatedSet(s.GetMatchLabels().GetLabels()).Matches(labels.Set(o.GetLabels()))
}
