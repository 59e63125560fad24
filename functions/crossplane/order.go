package crossplane

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/weft/weft/functions/crossplane/health"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/suggest"
)

const (
	// afterAnnotation has the names of a resource's prerequisites, with commas between them.
	afterAnnotation = "weft.dev/after"
	// heldKey is where the context tells later steps what is held back, as an [order].
	heldKey = "weft.dev/held-back"
	// HeldBack is the reason of the result that says which resources wait, and for what.
	HeldBack = "HeldBack"
)

// An order has the prerequisites of composed resources, by their names in the composition.
type order map[string][]string

// heldEarlier returns what earlier steps have held back.
func heldEarlier(req *fnv1.RunFunctionRequest) order {
	held := order{}
	for name, after := range valueAt(req.GetContext(), heldKey).GetStructValue().GetFields() {
		held[name] = nil
		for _, v := range after.GetListValue().GetValues() {
			held[name] = append(held[name], v.GetStringValue())
		}
	}
	return held
}

// takeAnnotations moves to o what the annotations of desired resources say.
func (o order) takeAnnotations(desired map[string]*fnv1.Resource) error {
	for _, name := range sortedKeys(desired) {
		v := takeAnnotation(desired[name].GetResource(), afterAnnotation)
		if v == nil {
			continue
		}
		if _, ok := v.GetKind().(*structpb.Value_StringValue); !ok {
			return fmt.Errorf("resource %q: the annotation %s must be a string of names with commas between them", name, afterAnnotation)
		}
		for first := range strings.SplitSeq(v.GetStringValue(), ",") {
			o[name] = append(o[name], strings.TrimSpace(first))
		}
	}
	return nil
}

// check refuses an order that could never be met. Names are all that a prerequisite may be.
func (o order) check(ctx context.Context, names []string) error {
	var problems []error
	refuse := func(name, format string, args ...any) {
		step := stepOf(ctx)
		problems = append(problems, step.blame(step.placeOfOrder(ctx, name), diag.Diagnostic{Message: fmt.Sprintf(format, args...)}))
	}
	done := map[string]bool{}
	var visit func(path []string, name string)
	visit = func(path []string, name string) {
		if i := slices.Index(path, name); i >= 0 {
			refuse(path[len(path)-1], "resources wait for each other: %s after %s", strings.Join(path[i:], " after "), name)
		}
		if done[name] {
			return
		}
		done[name] = true
		for _, first := range o[name] {
			if _, known := slices.BinarySearch(names, first); !known {
				refuse(name, "resource %q comes after %q, which neither this step nor an earlier one composes%s", name, first, suggest.Hint(first, names))
			}
			visit(append(path, name), first)
		}
	}
	for _, name := range sortedKeys(o) {
		visit(nil, name)
	}
	return errors.Join(problems...)
}

// holdBack takes out of a reply the resources that do not exist and whose prerequisites are not
// ready, and those that earlier steps have held back. O has what the step said apart from annotations.
//
// The function decides this, and not the libraries, so that a program need not read what is observed.
func holdBack(ctx context.Context, req *fnv1.RunFunctionRequest, rsp *fnv1.RunFunctionResponse, o order) error {
	desired, held := rsp.GetDesired().GetResources(), heldEarlier(req)
	for name := range held { // What this step has is at most a change to it.
		delete(desired, name)
		delete(o, name)
	}
	if err := o.takeAnnotations(desired); err != nil {
		return err
	}
	if len(o) > 0 {
		if req.GetObserved().GetComposite() == nil {
			return errors.New("an Operation runs once, so none of its resources can come after another")
		}
		all := maps.Clone(held)
		maps.Copy(all, o)
		if err := all.check(ctx, slices.Sorted(slices.Values(append(sortedKeys(desired), sortedKeys(held)...)))); err != nil {
			return err
		}
		maps.Copy(held, o.apply(ctx, rsp))
	}
	if len(held) == 0 {
		return nil
	}
	// Crossplane would take the XR for ready once the resources that are left are.
	rsp.Desired = cmp.Or(rsp.GetDesired(), &fnv1.State{})
	rsp.Desired.Composite = cmp.Or(rsp.GetDesired().GetComposite(), &fnv1.Resource{Resource: typedLike(req.GetObserved().GetComposite().GetResource(), nil)})
	rsp.Desired.Composite.Ready = fnv1.Ready_READY_FALSE
	value, _ := convertValue(document.ObjectOf(held, func(after []string) *document.Node { return document.ArrayOf(after, document.NewString) })) // It holds no number.
	rsp.Context = cmp.Or(rsp.GetContext(), &structpb.Struct{})
	mergeObject(rsp.GetContext(), &structpb.Struct{Fields: map[string]*structpb.Value{heldKey: value}})
	return nil
}

// apply returns what it has taken out of the reply, and adds results that say why. They
// are no condition, which would outlast the wait, or change with each step of a reconcile.
func (o order) apply(ctx context.Context, rsp *fnv1.RunFunctionResponse) (held order) {
	desired, observed, step := rsp.GetDesired().GetResources(), observedResources(ctx), stepOf(ctx)
	report := func(severity fnv1.Severity, name, text string) {
		result := &fnv1.Result{Severity: severity, Reason: new(HeldBack), Message: fmt.Sprintf("%q %s", name, text), Target: fnv1.Target_TARGET_COMPOSITE.Enum()}
		if rsp.Results = append(rsp.Results, result); severity == fnv1.Severity_SEVERITY_WARNING && step.Places != nil {
			step.Places[result] = step.placeOfOrder(ctx, name)
		}
	}
	held = order{}
	for _, name := range sortedKeys(o) {
		var awaited []string
		for _, first := range o[name] {
			if why := whyUnready(desired[first], observed[first]); why != "" {
				awaited = append(awaited, fmt.Sprintf("%q, which %s", first, why))
			}
		}
		switch exists, given := observed[name] != nil, hasObject(desired[name]); {
		case exists && !given:
			// A fatal result would also keep a lost prerequisite from being made again.
			desired[name].Resource = lastApplied(observed[name].GetResource())
			report(fnv1.Severity_SEVERITY_WARNING, name, "is kept as it is, since the step gives no object for it")
		case exists:
		case len(awaited) > 0:
			held[name] = o[name]
			report(fnv1.Severity_SEVERITY_NORMAL, name, "waits for "+strings.Join(awaited, ", and for "))
		case !given:
			held[name] = o[name]
			report(fnv1.Severity_SEVERITY_WARNING, name, "has nothing left to wait for, but the step gives no object for it")
		}
	}
	maps.DeleteFunc(desired, func(name string, _ *fnv1.Resource) bool { return held[name] != nil })
	return held
}

// hasObject is false for what only stands for a resource that the step cannot write yet.
func hasObject(r *fnv1.Resource) bool {
	return slices.ContainsFunc(sortedKeys(r.GetResource().GetFields()), func(key string) bool { return key != "metadata" })
}

// whyUnready returns "" for a prerequisite that is ready. What a step says of one that exists wins.
func whyUnready(desired, observed *fnv1.Resource) string {
	object := observed.GetResource()
	isReadyCondition := func(c *structpb.Value) bool { return stringAt(c.GetStructValue(), "type") == "Ready" }
	switch {
	case observed == nil:
		return "does not exist yet"
	case stringAt(object, "metadata", "deletionTimestamp") != "":
		return "is being deleted"
	case desired.GetReady() == fnv1.Ready_READY_FALSE:
		return "a step marks as not ready"
	case desired.GetReady() == fnv1.Ready_READY_TRUE, health.Healthy(object.AsMap()):
		return ""
	case health.HasCheck(stringAt(object, "apiVersion"), stringAt(object, "kind")),
		slices.ContainsFunc(valueAt(object, "status", "conditions").GetListValue().GetValues(), isReadyCondition):
		return "is not ready"
	default:
		return "has no Ready condition and is not marked as ready"
	}
}
