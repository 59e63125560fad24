package helm

import (
	"cmp"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/sync/errgroup"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	releasev1 "helm.sh/helm/v4/pkg/release/v1"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/memo"
	"github.com/weft/weft/schemas/crd"
	"github.com/weft/weft/schemas/objects"
)

// An object is a rendered document, and the file of the chart that it came from.
type object struct {
	*document.Document

	name   diag.Object
	source string
	// key is set for a CRD that is kept by itself.
	key *memo.Key
	// events are empty unless it is a hook.
	events []releasev1.HookEvent
}

// objects returns what helm template would print, in its order.
func (r request) objects(store *memo.Store, chart *chartv2.Chart, files map[string]string) ([]object, error) {
	// Helm's sorter would parse each document again, so it gets only the head of one that has been read.
	heads, read := map[string]string{}, map[string][]object{}
	var (
		readers errgroup.Group
		mu      sync.Mutex
		crds    = chart.CRDObjects()
	)
	readers.SetLimit(runtime.GOMAXPROCS(0))
	if r.SkipCRDs {
		crds = nil
	}
	defined, faults := make([][]object, len(crds)), make([]error, len(crds))
	for i, c := range crds {
		readers.Go(func() error {
			defined[i], faults[i] = readObjects(store, filepath.ToSlash(c.Filename), string(c.File.Data))
			return nil
		})
	}
	for source, text := range files {
		readers.Go(func() error {
			parts := documents(text)
			for i, part := range parts {
				if found, err := readObjects(store, source, part); err == nil && len(found) == 1 && len(found[0].Route) == 0 {
					mu.Lock()
					parts[i] = fmt.Sprintf("%s # %d\n", head(found[0].Root), len(read))
					read[parts[i]] = found
					mu.Unlock()
				}
			}
			mu.Lock()
			defer mu.Unlock()
			heads[source] = strings.Join(parts, "---\n")
			return nil
		})
	}
	_ = readers.Wait() // None fails.
	hooks, manifests, err := releaseutil.SortManifests(heads, nil, releaseutil.InstallOrder)
	if err != nil {
		return nil, fmt.Errorf("%w (lines are those of the template's output)", err)
	}
	all, err := slices.Concat(defined...), cmp.Or(faults...)
	add := func(source, text string, events []releasev1.HookEvent) {
		found := read[text]
		if found == nil && err == nil {
			found, err = readObjects(store, source, text)
		}
		for _, o := range found {
			o.events = events
			all = append(all, o)
		}
	}
	for _, m := range manifests {
		add(m.Name, m.Content, nil)
	}
	for _, hook := range hooks {
		if skip := r.SkipHooks || r.SkipTests && slices.Contains(hook.Events, releasev1.HookTest); !skip {
			add(hook.Path, hook.Manifest, hook.Events)
		}
	}
	return all, err
}

// head returns all that Helm's sorter reads of an object.
func head(o *document.Node) string {
	metadata := o.Get("metadata")
	if metadata.Type() == document.Object {
		metadata = document.NewObject(metadata.Get("name").As("name"), metadata.Get("annotations").As("annotations"))
	}
	return document.NewObject(o.Get("apiVersion"), o.Get("kind"), metadata.As("metadata")).String()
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
		if len(o.events) == 0 || slices.ContainsFunc(o.events, isEarly) {
			kept = append(kept, o)
			continue
		}
		events := strings.ReplaceAll(strings.Trim(fmt.Sprint(o.events), "[]"), " ", ", ")
		names = append(names, fmt.Sprintf("%s %s (%s)", o.Kind, cmp.Or(o.name.Name, o.name.GenerateName), events))
	}
	return kept, names
}

// readObjects reads as kubectl does: of a key that is given twice, the last counts. Keys are sorted.
func readObjects(store *memo.Store, source, text string) (all []object, err error) {
	docs, key, problems := readRemembering(store, source, text)
	if err := problems.Filter(func(d diag.Diagnostic) bool { return d.Code != diag.DuplicateKey }).Err(); err != nil {
		return nil, err
	}
	for _, doc := range docs {
		if doc.Root.Type() == document.Object && len(doc.Root.Children()) == 0 {
			continue
		}
		if doc.APIVersion == "" || doc.Kind == "" {
			return nil, fmt.Errorf("%s gives a document without an apiVersion and a kind", source)
		}
		all = append(all, object{Document: doc, name: objects.Named(doc.Root), source: source, key: key})
	}
	return all, nil
}

// documents cuts a stream as Helm does: at each line that begins with three hyphens. Helm's pattern takes far longer.
func documents(text string) (parts []string) {
	text = "\n" + strings.TrimLeftFunc(text, unicode.IsSpace)
	for more := true; more; {
		part := text
		end := strings.Index(text, "\n---")
		if more = end >= 0; more {
			part, text = text[:end+1], text[end+len("\n---"):]
		}
		if part = strings.TrimLeftFunc(part, unicode.IsSpace); part != "" {
			parts = append(parts, part)
		}
	}
	return parts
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
