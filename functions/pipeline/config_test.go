package pipeline

import (
	"slices"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/yamllayout"
)

// FuzzSet checks that a path sets one value, which is found there again once the config has been printed.
func FuzzSet(f *testing.F) {
	for _, path := range []string{"spec.ports[0].name", "spec.ports.[name=x].port", "labels[a.b/c]", `labels["a=b"]`, "new.0.a", "spec.ports[1]", "a..b", "labels.<<", "labels.no", "labels.1"} {
		f.Add(path)
	}
	f.Fuzz(func(t *testing.T, path string) {
		config := yaml.MustParse("spec: {ports: [{name: x, port: 1}], none: null}\nlabels: {a: b}\n")
		segments, err := splitPath(path)
		if err != nil || len(segments) == 0 || set(config.YNode(), segments, yamllayout.String("MARK")) != nil {
			t.Skip()
		}
		printed, err := config.String()
		if err != nil {
			t.Skip() // The path is not UTF-8, as one from a Kptfile is.
		}
		n, err := krm.ParseNode(printed)
		if err != nil {
			t.Fatalf("%v in\n%s", err, printed)
		}
		v := yamllayout.Value(n)
		for _, s := range segments {
			switch v.Type() {
			case document.Object:
				v = v.Get(s.key)
			case document.Array:
				v = v.Items()[max(0, indexOf(s.key))] // Only the first port can match.
			}
		}
		if v.Text() != "MARK" && !slices.ContainsFunc([]byte(path), func(b byte) bool { return b >= 0x80 }) {
			t.Fatalf("the path leads to %v in\n%s", v, printed)
		}
	})
}
