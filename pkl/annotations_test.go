package pkl_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/testenv"
)

// Each library has a function that makes plain data. An older pkl has no annotations that
// convert, so the program declares one as Pkl 0.31 does, and the library is told to look.
func TestLibrariesApplyAnnotations(t *testing.T) {
	const program = `import "library.pkl"
class Property extends Annotation {
  name: String
  hidden render: (Pair, Any) -> Pair = (prop, renderer) -> if (renderer is YamlRenderer) Pair(name, prop.value) else prop
}
class Cache {
  @Property { name = "max-age" }
  maxAge: Int = 1
  @Deprecated
  old: Int = 2
  unset: Int?
}
a = library.plain(new Listing { new Cache {} })`
	read := func(name string) string {
		data, err := os.ReadFile(filepath.Join(testenv.Root(t), filepath.FromSlash(name)))
		if err != nil {
			t.Fatal(err)
		}
		return strings.Replace(string(data), "isAnnotatable: Boolean = ", "isAnnotatable: Boolean = true || ", 1)
	}
	e := newEngine(t)
	for _, library := range []string{
		"pkl/packages/k8s-base/weft.pkl", "pkl/packages/krm/data.pkl",
		"pkl/packages/crossplane.contrib/internal/encode.pkl", "tools/internal/render/knit/pkl/kubernetes.pkl",
	} {
		t.Run(library, func(t *testing.T) {
			expect(t, e, engine.Request{File: put(t, t.TempDir(), files{
				"main.pkl": program, "library.pkl": read(library), "decode.pkl": read("pkl/packages/crossplane.contrib/internal/decode.pkl"),
			})}, `{"a":[{"max-age":1,"old":2}]}`)
		})
	}
}
