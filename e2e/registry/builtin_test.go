package registry

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/diag"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/weft/weft/e2e/cluster"
	"github.com/weft/weft/e2e/internal/object"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas/registry"
	"github.com/weft/weft/schemas/validate"
)

// A mutant is a valid object with one change.
type mutant struct {
	class, path string
	object      object.Map
}

// mutants removes each field, makes it null, gives it values of other types, and
// adds an unknown field to each object.
func mutants(root object.Map) (all []mutant) {
	add := func(class, path string) { all = append(all, mutant{class, path, runtime.DeepCopyJSON(root)}) }
	var visit func(value any, path string)
	visit = func(value any, path string) {
		items, _ := value.([]any)
		for i, item := range items {
			visit(item, fmt.Sprintf("%s[%d]", path, i))
		}
		fields, ok := value.(map[string]any)
		if !ok {
			return
		}
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			if path == "" && (key == "apiVersion" || key == "kind") {
				continue
			}
			old, at := fields[key], strings.TrimPrefix(path+"."+key, ".")
			delete(fields, key)
			add("required", at)
			fields[key] = nil
			add("required", at)
			for _, other := range []any{true, int64(1), int64(1) << 40, 1.5, "x y", []any{int64(1)}, map[string]any{}} {
				if fmt.Sprintf("%T", other) != fmt.Sprintf("%T", old) || other == int64(1)<<40 || other == "x y" {
					fields[key] = other
					add("type", at)
				}
			}
			fields[key] = old
			visit(old, at)
		}
		fields["bogus"] = "1"
		add("unknown", path)
		delete(fields, "bogus")
	}
	visit(root, "")
	return all
}

// inScope reports whether a refusal is for a type, an unknown field, or the
// absence of the very field that was removed. The server's other checks of
// built-in kinds, such as that a mount names a volume, are not in any schema.
func inScope(m mutant, v cluster.Verdict) bool {
	return len(v.Causes) == 0 || m.class == "required" && slices.ContainsFunc(v.Causes, func(c metav1.StatusCause) bool {
		return c.Type == metav1.CauseTypeFieldValueRequired && c.Field == m.path
	})
}

func TestBuiltinVerdicts(t *testing.T) {
	c := cluster.ForTest(t)
	known, _, err := registry.Open(t.Context(), registry.Options{})
	if err != nil {
		t.Fatal(err)
	}
	validator := validate.New(known, validate.Options{})
	objects, err := object.ReadFile("testdata/builtin.yaml")
	if err != nil {
		t.Fatal(err)
	}
	var accepted, refused, beyond, beyondCaught int
	for _, o := range objects {
		for i, m := range append([]mutant{{class: "unchanged", object: o}}, mutants(o)...) {
			want, err := c.DryRunCreate(t.Context(), m.object)
			if i == 0 && (err != nil || !want.Valid()) {
				t.Fatalf("the sample %s is not valid: %v %v", o["kind"], want, err)
			} else if err != nil {
				continue // Admission, not validation, turned it down.
			}
			data, err := json.Marshal(m.object)
			if err != nil {
				t.Fatal(err)
			}
			docs, _ := document.Read("mutant", data)
			got := validator.Validate(t.Context(), docs[0], nil)
			switch {
			case want.Valid():
				accepted++
			case inScope(m, want):
				refused++
			default:
				if beyond++; got.Status == diag.Invalid {
					beyondCaught++
				}
				continue
			}
			if want.Valid() != (got.Status == diag.Valid) {
				t.Errorf("%s %s (%s): the server says %.200s; weft says %s %v", o["kind"], m.path, m.class, want, got.Status, got.Errors)
			}
		}
	}
	if accepted < 300 || refused < 2000 {
		t.Errorf("too few verdicts to mean much")
	}
	t.Logf("%d accepted and %d refused as by the server; of %d refused for other reasons, %d are caught", accepted, refused, beyond, beyondCaught)
}
