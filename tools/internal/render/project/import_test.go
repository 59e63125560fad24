package project

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/gen"
)

func TestPackageName(t *testing.T) {
	for folder, want := range map[string]string{
		"models":         "models",
		"cert-manager":   "cert-manager",
		"My CRDs (v1.2)": "my-crds-v1-2",
		".gen_out":       "gen_out",
		"_gen":           "gen",
		"2024":           "models-2024",
		"模型":             "models",
		"/":              "models",
	} {
		if got := NameFor(folder); got != want {
			t.Errorf("NameFor(%q) = %q, want %q", folder, got, want)
		}
	}
}

func TestK8sDependency(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	if err := os.Mkdir("k8s", 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join("k8s", "kcl.mod"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for name, tc := range map[string]struct {
		lang, value string
		want        *gen.Dependency // Nil if the value is refused.
	}{
		"Path":          {"kcl", "./k8s/", &gen.Dependency{Path: "../../k8s"}},
		"OtherLanguage": {"pkl", "k8s", nil},
		"KCLVersion":    {"kcl", "v1.32.4", &gen.Dependency{Remote: "1.32.4"}},
		"KCLMinor":      {"kcl", "1.28", &gen.Dependency{Remote: "1.28"}},
		"PklVersion":    {"pkl", "1.3.0", &gen.Dependency{Remote: "package://pkg.pkl-lang.org/pkl-k8s/k8s@1.3.0"}},
		"PklURI":        {"pkl", "package://example.org/k8s@1.0.0", &gen.Dependency{Remote: "package://example.org/k8s@1.0.0"}},
		"URIForKCL":     {"kcl", "package://example.org/k8s@1.0.0", nil},
		"OtherScheme":   {"pkl", "https://example.org/k8s", nil},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := k8sDependency(tc.value, engines.LanguageNamed(tc.lang), filepath.Join(dir, "gen", "models"))
			if (err != nil) != (tc.want == nil) {
				t.Fatalf("got error %v", err)
			}
			if diff := cmp.Diff(tc.want, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}
