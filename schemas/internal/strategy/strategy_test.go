package strategy

import (
	"encoding/json"
	"math/rand"
	"reflect"
	"testing"

	"k8s.io/apimachinery/pkg/api/apitesting/fuzzer"
	"k8s.io/apimachinery/pkg/api/equality"
	metafuzzer "k8s.io/apimachinery/pkg/apis/meta/fuzzer"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/util/diff"
	kjson "sigs.k8s.io/json"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas"
)

// TestDecodeAsTheServer fills every field of every kind, and reads the result with the server's decoder too.
func TestDecodeAsTheServer(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	compared := 0
	for gvk, of := range Scheme().AllKnownTypes() {
		kind := For(&schemas.Kind{Group: gvk.Group, Version: gvk.Version, Name: gvk.Kind})
		if kind == nil || gvk.Version == runtime.APIVersionInternal {
			continue
		}
		filled, want := reflect.New(of).Interface(), reflect.New(of).Interface().(runtime.Object)
		fuzzer.FuzzerFor(metafuzzer.Funcs, rand.NewSource(1), serializer.NewCodecFactory(Scheme())).NilChance(0).NumElements(1, 1).Fill(filled)
		data, err := json.Marshal(filled)
		must(err)
		var value any
		must(kjson.UnmarshalCaseSensitivePreserveInts(data, &value))
		root := document.From(value)

		must(kjson.UnmarshalCaseSensitivePreserveInts(document.AppendJSON(nil, root), want))
		Scheme().Default(want)
		want, err = Scheme().ConvertToVersion(want, runtime.InternalGroupVersioner)
		must(err)
		got, err := kind.Decode(root)
		must(err)
		if !equality.Semantic.DeepEqual(want, got) {
			t.Errorf("%s (-server +weft):\n%s", gvk, diff.Diff(want, got))
		}
		compared++
	}
	if compared < 60 {
		t.Errorf("only %d kinds were compared", compared)
	}
}
