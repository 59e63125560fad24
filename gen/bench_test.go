package gen_test

import (
	"testing"

	"github.com/weft/weft/gen"
	"github.com/weft/weft/gen/kcl"
	"github.com/weft/weft/gen/pkl"
	"github.com/weft/weft/internal/testenv"
	"github.com/weft/weft/schemas/source"
)

func BenchmarkImport(b *testing.B) {
	folder := testenv.Shared(b, "corpus", "crds", "provider-upjet-aws")
	for name, generate := range map[string]gen.Generator{"kcl": kcl.Generate, "pkl": pkl.Generate} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				result, err := source.Load(b.Context(), []string{folder}, source.Options{})
				if err == nil {
					_, err = generate(result.Kinds, gen.Options{})
				}
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
