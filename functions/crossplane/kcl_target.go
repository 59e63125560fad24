package crossplane

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/weft/weft/internal/diag"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/weft/weft/internal/document"
)

const (
	nameAnnotation  = "krm.kcl.dev/composition-resource-name"
	readyAnnotation = "krm.kcl.dev/ready"
)

var readyNames = map[fnv1.Ready]string{fnv1.Ready_READY_UNSPECIFIED: "Unspecified", fnv1.Ready_READY_TRUE: "True", fnv1.Ready_READY_FALSE: "False"}

// An item is an object that a KCL program returned.
type item struct {
	index      int
	kind, name string
	object     *structpb.Struct
	// route leads to it in the program's documents.
	route document.Route
}

func newItem(index int, m *document.Node, route document.Route) (item, error) {
	name := cmp.Or(m.Get("metadata", "annotations", nameAnnotation), m.Get("metadata", "name"))
	it := item{index: index, kind: m.Get("kind").Text(), name: name.Text(), route: route}
	if name.Type() != document.Null && name.Type() != document.String {
		return it, fmt.Errorf("%s: metadata.name and the annotation %s must be strings", it, nameAnnotation)
	}
	var err error
	if it.object, err = toStruct(m); err != nil {
		return it, fmt.Errorf("%s: %w", it, err)
	}
	return it, nil
}

// String names the item for an error.
func (it item) String() string {
	kind := cmp.Or(it.kind, "resource")
	if it.name == "" {
		return fmt.Sprintf("items[%d] (%s)", it.index, kind)
	}
	return fmt.Sprintf("items[%d] (%s %q)", it.index, kind, it.name)
}

// A kclReply is a reply that items are being applied to.
type kclReply struct {
	rsp *fnv1.RunFunctionResponse
	oxr *structpb.Struct
	// composed holds the items that became composed resources, by name.
	composed map[string]item
	// held is what earlier steps have held back.
	held order
}

func newKCLReply(req *fnv1.RunFunctionRequest) *kclReply {
	r := &kclReply{rsp: newResponse(req), oxr: req.GetObserved().GetComposite().GetResource(), composed: map[string]item{}, held: heldEarlier(req)}
	r.rsp.Desired = cmp.Or(r.rsp.GetDesired(), &fnv1.State{})
	if r.rsp.Desired.Resources == nil {
		r.rsp.Desired.Resources = map[string]*fnv1.Resource{}
	}
	if r.oxr != nil { // An Operation has no XR.
		r.xr()
	}
	return r
}

// xr returns the desired XR, which it makes if there is none.
func (r *kclReply) xr() *fnv1.Resource {
	xr := cmp.Or(r.rsp.GetDesired().GetComposite(), &fnv1.Resource{})
	xr.Resource, r.rsp.Desired.Composite = typedLike(r.oxr, xr.GetResource()), xr
	return xr
}

// typedLike returns a shallow copy of object with the apiVersion and kind of model.
func typedLike(model, object *structpb.Struct) *structpb.Struct {
	fields := map[string]*structpb.Value{}
	maps.Copy(fields, object.GetFields())
	for _, key := range []string{"apiVersion", "kind"} {
		if v := stringAt(model, key); v != "" {
			fields[key] = structpb.NewStringValue(v)
		}
	}
	return &structpb.Struct{Fields: fields}
}

// apply reports the problems of all items at once.
func (r *kclReply) apply(ctx context.Context, in *kclInput, items []item) error {
	desired := r.rsp.GetDesired().GetResources()
	applyItem, readsAllAnnotations := r.applyDefault, true
	switch in.Spec.Target {
	case "Resources":
		applyItem = func(it item) error { return r.compose(it, desired[it.name].GetResource()) }
	case "PatchResources":
		for _, base := range in.Spec.Resources {
			desired[base.Name] = &fnv1.Resource{Resource: base.Base}
		}
		fallthrough
	case "PatchDesired":
		applyItem = r.patchDesired
	case "XR":
		applyItem, readsAllAnnotations = func(it item) error { patchObject(r.xr().GetResource(), it.object); return nil }, false
	default:
		readsAllAnnotations = false
	}
	var problems []error
	step := stepOf(ctx)
	for _, it := range items {
		if in.Spec.Target == "XR" || r.isXR(it) {
			step.note("", it.route)
		} else {
			step.note(it.name, it.route)
		}
		if err := applyItem(it); err != nil {
			var at diag.Position
			if step.routes != nil {
				at = step.Locate(ctx, it.route)[0]
			}
			problems = append(problems, step.blame(at, diag.Diagnostic{Field: it.String(), Message: err.Error()}))
		}
	}
	if readsAllAnnotations && len(problems) == 0 {
		for _, name := range sortedKeys(desired) {
			if err := takeReady(desired[name].GetResource(), desired[name]); err != nil {
				problems = append(problems, fmt.Errorf("resource %q: %w", name, err))
			}
		}
	}
	return errors.Join(problems...)
}

func (r *kclReply) isXR(it item) bool {
	return r.oxr != nil && stringAt(it.object, "apiVersion") == stringAt(r.oxr, "apiVersion") && it.kind == stringAt(r.oxr, "kind")
}

func (r *kclReply) applyDefault(it item) error {
	switch {
	case r.isXR(it):
		xr := r.xr()
		switch status := valueAt(it.object, "status"); status.GetKind().(type) {
		case nil, *structpb.Value_NullValue:
		case *structpb.Value_StructValue:
			mergeObject(xr.GetResource(), &structpb.Struct{Fields: map[string]*structpb.Value{"status": status}})
		default:
			return errors.New("status must be an object")
		}
		return takeReady(it.object, xr)
	case stringAt(it.object, "apiVersion") == metaAPIVersion:
		return r.applyMeta(it)
	default:
		return r.compose(it, nil)
	}
}

// compose makes an item a desired resource. It keeps the top-level fields of base that the item lacks.
func (r *kclReply) compose(it item, base *structpb.Struct) error {
	if it.name == "" { // Crossplane would create it, and then fail to tell which it is.
		return fmt.Errorf("a composed resource needs metadata.name or the annotation %s", nameAnnotation)
	}
	if first, ok := r.composed[it.name]; ok {
		return fmt.Errorf("multiple composed resources with name %q returned: the first is items[%d]; give each its own metadata.name or annotation %s", it.name, first.index, nameAnnotation)
	}
	r.composed[it.name] = it
	if r.held[it.name] != nil {
		return nil
	}
	takeAnnotation(it.object, nameAnnotation)
	resource := &fnv1.Resource{Resource: typedLike(nil, base)}
	maps.Copy(resource.GetResource().GetFields(), it.object.GetFields())
	mayWait := !hasObject(resource) && valueAt(it.object, "metadata", "annotations", afterAnnotation) != nil
	for _, key := range []string{"apiVersion", "kind"} {
		if stringAt(resource.GetResource(), key) == "" && !mayWait {
			return fmt.Errorf("a composed resource needs the field %s", key)
		}
	}
	r.rsp.Desired.Resources[it.name] = resource
	return takeReady(resource.GetResource(), resource)
}

func (r *kclReply) patchDesired(it item) error {
	if r.held[it.name] != nil {
		return nil
	}
	target := r.rsp.GetDesired().GetResources()[it.name]
	if target == nil {
		return fmt.Errorf("failed to match all resources: no desired resource is called %q", it.name)
	}
	takeAnnotation(it.object, nameAnnotation)
	delete(it.object.GetFields(), "apiVersion")
	delete(it.object.GetFields(), "kind")
	delete(valueAt(it.object, "metadata").GetStructValue().GetFields(), "name")
	target.Resource = typedLike(nil, target.GetResource())
	patchObject(target.GetResource(), it.object)
	return nil
}

// takeReady moves the ready annotation of object, if it has one, to the state of resource.
func takeReady(object *structpb.Struct, resource *fnv1.Resource) error {
	v := takeAnnotation(object, readyAnnotation)
	if v == nil {
		return nil
	}
	for ready, name := range readyNames {
		if name == v.GetStringValue() {
			resource.Ready = ready
			return nil
		}
	}
	return fmt.Errorf(`metadata.annotations[%q] must be the string "True", "False" or "Unspecified"`, readyAnnotation)
}

// takeAnnotation removes an annotation, and the map with it if that was the last.
func takeAnnotation(object *structpb.Struct, key string) *structpb.Value {
	annotations := valueAt(object, "metadata", "annotations").GetStructValue().GetFields()
	v := annotations[key]
	delete(annotations, key)
	if v != nil && len(annotations) == 0 {
		delete(valueAt(object, "metadata").GetStructValue().GetFields(), "annotations")
	}
	return v
}
