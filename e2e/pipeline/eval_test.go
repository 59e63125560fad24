//go:build unix

package pipeline

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/e2e/internal/weft"
	"github.com/weft/weft/internal/testenv"
)

// knownEvalDifferences is [knownDifferences] for kpt's cases of fn eval.
var knownEvalDifferences = map[string]string{
	"krm-check-exclude-kustomize": knownDifferences["krm-check-exclude-kustomize"],
	"save-fn/override-fn":         "kpt drops the name of the step that it updates, by which a merge and expressions find it",
}

// A kptEval is what a case says of the function to run. Its paths start at the folder .expected.
type kptEval struct {
	Image  string            `yaml:"image"`
	Tag    string            `yaml:"tag"`
	Exec   string            `yaml:"execPath"`
	Config string            `yaml:"fnConfig"`
	Meta   bool              `yaml:"includeMetaResources"`
	Args   map[string]string `yaml:"args"`
}

func TestKptEvalSuite(t *testing.T) { runKptSuite(t, "fn-eval", knownEvalDifferences) }

// args returns the flags for the case in source. As in kpt's tests, they name its files and not those of the copy.
func (e kptEval) args(source string) []string {
	locate := func(name string) string { return filepath.Join(source, ".expected", name) }
	args := []string{"--image=" + e.Image, "--tag=" + e.Tag}
	if e.Exec != "" {
		args = append(args, "--exec", locate(e.Exec))
	}
	if e.Config != "" {
		args = append(args, "--fn-config", locate(e.Config))
	}
	if e.Meta {
		args = append(args, "--include-meta-resources")
	}
	args = append(args, "--")
	for key, value := range e.Args {
		args = append(args, key+"="+value)
	}
	return args
}

// needsNetwork reports whether a script names a URL outside its comments.
func needsNetwork(script string) bool {
	return regexp.MustCompile(`(?m)^[^#\n]*https?://`).MatchString(script)
}

// mixed is a folder that is no package, with what people keep in one.
var mixed = map[string]string{
	"app.yaml": `# About the app.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web # Its name.
  labels:
    colour: red
spec:
  template:
    spec:
      containers:
        - name: web
          args: ["yes", "010"]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  namespace: shop
data:
  colour: red
  script: |
    echo one

    echo two
`,
	"db/Kptfile":     "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: db\n",
	"db/.krmignore":  "values.yaml\n",
	"db/values.yaml": "colour: red\n",
	"db/db.json":     `{"apiVersion": "v1", "kind": "Service", "metadata": {"name": "db", "labels": {"colour": "red"}}}`,
}

// TestEvalAgreesWithKpt runs each script with kpt, and with Weft for any one of its commands, or for all.
func TestEvalAgreesWithKpt(t *testing.T) {
	cli, err := weft.Path()
	if err != nil {
		t.Fatal(err)
	}
	kpt, bash := testenv.Program(t, "kpt"), testenv.Program(t, "bash")
	const paint = ` --exec "sed s/red/blue/"`
	for name, script := range map[string]string{
		"InPlace":   "$A fn eval in" + paint,
		"File":      "$A fn eval in/app.yaml" + paint,
		"Folder":    "$A fn eval in -o out" + paint,
		"Selectors": "$A fn eval in --match-labels colour=red --exclude-kind Service" + paint,
		"Unwrap":    "$A fn eval in -o unwrap" + paint + " > out.yaml",
		"Pipe":      "$A fn source in | $B fn eval -" + paint + " | $C fn sink out",
		"Unwrapped": "$A fn source in/app.yaml -o unwrap | $B fn eval - --exec 'sed s/shop/mall/' | $C fn sink out",
		"NoResources": `echo '- {op: remove, path: /a}' > in/patch.yaml; echo 'a: 1' > in/values.yaml
			$A fn source in | $B fn sink out`,
		"Init": `mkdir new; $A pkg init new --site https://example.com --keywords a,b --description 'yes'; rm new/README.md`,
		"Tree": `rm in/db/db.json in/db/values.yaml; $A pkg tree in > tree.txt`,
	} {
		t.Run(name, func(t *testing.T) {
			run := func(a, b, c string) map[string]string {
				f := folder{t, t.TempDir()}
				for name, text := range mixed {
					f.create("in/"+name, text)
				}
				if result := f.execute([]string{"A=" + a, "B=" + b, "C=" + c}, bash, "-eo", "pipefail", "-c", script); result.Code != 0 {
					t.Fatalf("with %s, %s and %s:\n%s", a, b, c, result.Stderr)
				}
				return f.files()
			}
			want := run(kpt, kpt, kpt)
			for _, tools := range [][3]string{{cli, cli, cli}, {kpt, cli, kpt}, {cli, kpt, cli}} {
				if !strings.Contains(script, "$B") && tools[0] != tools[1] {
					continue
				}
				if diff := cmp.Diff(settled(t, want), settled(t, run(tools[0], tools[1], tools[2]))); diff != "" {
					t.Errorf("with %v (-kpt +weft):\n%s", tools, diff)
				}
			}
		})
	}
}

// settled returns files with the values of those in JSON, whose layout kpt changes, and the text of the others.
func settled(t *testing.T, files map[string]string) map[string]any {
	t.Helper()
	all := map[string]any{}
	for name, text := range files {
		if all[name] = text; strings.HasSuffix(name, ".json") || name == "out.yaml" {
			all[name] = printed(t, text)
		}
	}
	return all
}

func (f folder) create(name, text string) {
	f.Helper()
	if err := os.MkdirAll(filepath.Dir(filepath.Join(f.dir, name)), 0o755); err != nil {
		f.Fatal(err)
	}
	f.write(name, text)
}
