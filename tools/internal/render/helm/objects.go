package helm

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	releasev1 "helm.sh/helm/v4/pkg/release/v1"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas/crd"
	"github.com/weft/weft/schemas/objects"
)

// An object is a rendered document, and the file of the chart that it came from.
type object struct {
	*document.Document

	name   diag.Object
	source string
	// isTest is set for a hook that skipTests leaves out.
	isTest bool
	// lateEvents are those of a hook that is only for deletion or rollback.
	lateEvents []releasev1.HookEvent
}

// objects returns what helm template would print, in its order.
func (r release) objects(chart *chartv2.Chart, files map[string]string) ([]object, error) {
	hooks, manifests, err := releaseutil.SortManifests(files, nil, releaseutil.InstallOrder)
	if err != nil {
		return nil, fmt.Errorf("%w (lines are those of the template's output)", err)
	}
	var crds []releaseutil.Manifest
	if !r.skipCRDs {
		for _, c := range chart.CRDObjects() {
			crds = append(crds, releaseutil.Manifest{Name: filepath.ToSlash(c.Filename), Content: string(c.File.Data)})
		}
	}
	var all []object
	for _, m := range slices.Concat(crds, manifests) {
		found, err := parse(m.Name, m.Content)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	for _, hook := range hooks {
		isTest := slices.Contains(hook.Events, releasev1.HookTest)
		if r.skipHooks || r.skipTests && isTest {
			continue
		}
		found, err := parse(hook.Path, hook.Manifest)
		if err != nil {
			return nil, err
		}
		for _, o := range found {
			if o.isTest = isTest; !slices.ContainsFunc(hook.Events, isEarly) {
				o.lateEvents = hook.Events
			}
			all = append(all, o)
		}
	}
	return all, nil
}

// isEarly reports whether an event is neither a deletion nor a rollback.
func isEarly(event releasev1.HookEvent) bool {
	return !slices.Contains([]releasev1.HookEvent{
		releasev1.HookPreDelete, releasev1.HookPostDelete, releasev1.HookPreRollback, releasev1.HookPostRollback,
	}, event)
}

// withoutDeleteHooks also returns the names of the objects that it leaves out.
func withoutDeleteHooks(all []object) (kept []object, names []string) {
	for _, o := range all {
		if len(o.lateEvents) == 0 {
			kept = append(kept, o)
			continue
		}
		events := strings.ReplaceAll(strings.Trim(fmt.Sprint(o.lateEvents), "[]"), " ", ", ")
		names = append(names, fmt.Sprintf("%s %s (%s)", o.Kind, cmp.Or(o.name.Name, o.name.GenerateName), events))
	}
	return kept, names
}

// parse reads as kubectl does: of a key that is given twice, the last counts.
func parse(source, text string) ([]object, error) {
	parts, problems := document.Split(source, []byte(text))
	if err := problems.Err(); err != nil {
		return nil, err
	}
	var found []object
	for _, part := range parts {
		docs, problems := part.Parse()
		if err := problems.Err(); err != nil {
			return nil, err
		}
		for _, doc := range docs {
			if doc.Root.Type() == document.Object && len(doc.Root.Children()) == 0 {
				continue
			}
			if doc.APIVersion == "" || doc.Kind == "" {
				return nil, fmt.Errorf("%s gives a document without an apiVersion and a kind", source)
			}
			found = append(found, object{Document: doc, name: objects.Named(doc.Root), source: source})
		}
	}
	return found, nil
}

// documents cuts a stream as Helm does.
func documents(text string) []string {
	parts := releaseutil.SplitManifests(text)
	names := slices.SortedFunc(maps.Keys(parts), func(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) })
	for i, name := range names {
		names[i] = parts[name]
	}
	return names
}

// byNeed puts first what the server must have before it takes the rest.
func byNeed(a, b object) int {
	rank := func(o object) int {
		switch {
		case o.APIVersion == "v1" && o.Kind == "Namespace":
			return 0
		case crd.Is(o.Document):
			return 1
		}
		return 2
	}
	return cmp.Compare(rank(a), rank(b))
}

// byIdentity is knit's order.
func byIdentity(a, b object) int {
	return cmp.Or(cmp.Compare(a.APIVersion, b.APIVersion), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.name.Name, b.name.Name), cmp.Compare(a.name.GenerateName, b.name.GenerateName))
}
