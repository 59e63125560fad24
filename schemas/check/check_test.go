package check_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/schemas/check"
	"github.com/weft/weft/schemas/objects"
	"github.com/weft/weft/schemas/registry"
	"github.com/weft/weft/schemas/source"
)

type finding struct{ Severity, Field, Message string }

type object struct {
	File, Kind, Name, Status string
	Line                     int
	Findings                 []finding
}

type output struct {
	Objects  []object
	Findings []finding
	Summary  diag.Summary
}

func run(t *testing.T, inputs []source.Input, sources ...string) output {
	t.Helper()
	catalog, _, err := registry.Open(t.Context(), registry.Options{Sources: sources})
	if err != nil {
		t.Fatal(err)
	}
	var printed bytes.Buffer
	r := diag.NewPrinter(&printed, "json")
	summary, err := check.New(catalog, check.Options{}).Run(t.Context(), objects.Set{}.And(inputs...), objects.Set{}, r.Print)
	if err := errors.Join(err, r.Close(summary)); err != nil {
		t.Fatal(err)
	}
	var out output
	if err := json.Unmarshal(printed.Bytes(), &out); err != nil {
		t.Fatal(err)
	}
	return out
}

func files(t *testing.T, paths ...string) []source.Input {
	t.Helper()
	inputs, problems := source.Inputs(t.Context(), paths, source.Options{})
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	return inputs
}

// carts returns n objects as a stream and as a List. Every third is invalid.
func carts(n int) (stream, list []byte) {
	items := make([]string, n)
	for i := range items {
		items[i] = fmt.Sprintf(`{"apiVersion": "shop.example.org/v1", "kind": "Cart", "metadata": {"name": "c%d"}, "spec": {"size": %d}}`, i, i%3)
	}
	return []byte(strings.Join(items, "\n---\n")), []byte(`{"apiVersion": "v1", "kind": "List", "items": [` + strings.Join(items, ",") + "]}")
}

func TestResultsKeepTheOrderOfTheInput(t *testing.T) {
	const n = 3000 // More than may wait in the queue.
	stream, list := carts(n)
	out := run(t, []source.Input{source.Bytes("stream", stream), source.Bytes("list", list)}, "../../tools/internal/cli/testdata/cart.yaml")
	for i, o := range out.Objects {
		if o.Name != fmt.Sprint("c", i%n) || (o.Status == "invalid") != (i%3 == 0) {
			t.Fatalf("result %d is %+v", i, o)
		}
	}
	want := diag.Summary{Valid: 4000, Invalid: 2000, Errors: 2000, KindsCompiled: 1}
	if diff := cmp.Diff(want, out.Summary); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAnInterruptEndsTheRun(t *testing.T) {
	const n = 3000
	stream, _ := carts(n)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	known, _, err := registry.Open(t.Context(), registry.Options{})
	if err != nil {
		t.Fatal(err)
	}
	summary, err := check.New(known, check.Options{}).Run(ctx, objects.Set{}.And(source.Bytes("stream", stream)), objects.Set{}, func(diag.Verdict) { cancel() })
	if !errors.Is(err, context.Canceled) || summary.Unchecked == n {
		t.Errorf("got %v after %d objects, want it cancelled early", err, summary.Unchecked)
	}
}
