package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"kcl-lang.io/lib/go/api"

	"github.com/weft/weft/internal/testenv"
)

// typedMutator labels each item and adds a typed one, from the library that weft-krm carries.
const typedMutator = `import k8s.api.apps.v1 as apps
_web = apps.Deployment {
    metadata.name = "web"
    spec.selector.matchLabels.app = "web"
    spec.template.metadata.labels.app = "web"
    spec.template.spec.containers = [{name = "web", image = "web:1"}]
}
items = [item | {metadata.labels.team = "blue"} for item in option("items") or []] + [_web]
`

const pklMutator = `amends "@krm/Function.pkl"
items = module.input.map((it) -> (it) { metadata { labels { ["team"] = "blue" } } })
`

// pklDeployment is the object that typedMutator adds.
const pklDeployment = `new Deployment {
  metadata { name = "web" }
  spec {
    selector { matchLabels { ["app"] = "web" } }
    template {
      metadata { labels { ["app"] = "web" } }
      spec { containers { new { name = "web"; image = "web:1" } } }
    }
  }
}`

const typedPklMutator = `amends "@krm/Function.pkl"
import "@k8s/api/apps/v1/Deployment.pkl"
items = module.input.map((it) -> (it) { metadata { labels { ["team"] = "blue" } } }).add(` + pklDeployment + ")\n"

// stockPklMutator does the job of typedPklMutator with pkl alone, from a ResourceList to a ResourceList.
const stockPklMutator = `import "pkl:yaml"
import "models/api/apps/v1/Deployment.pkl"
local list = new yaml.Parser {}.parse(read("list.yaml"))
local changed = list.items.toList().map((it) -> (it) { metadata { labels { team = "blue" } } })
output {
  renderer = new YamlRenderer {}
  value = list.toMap().put("items", changed.add(` + pklDeployment + `.toManifest()))
}
`

func resourceList(kind, source string, items int) []byte {
	list := []byte("apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:\n")
	for i := range items {
		list = fmt.Appendf(list, "- apiVersion: v1\n  kind: ConfigMap\n  metadata:\n    name: c%d # Kept.\n  data:\n    size: \"%[1]d\"\n", i)
	}
	return fmt.Appendf(list, "functionConfig:\n  kind: %s\n  spec:\n    source: |\n      %s\n", kind, strings.ReplaceAll(source, "\n", "\n      "))
}

// piped returns the typical cost of new processes that must print want. A run before them fills the caches on disk.
func piped(ctx context.Context, repeats int, input []byte, want string, env []string, program string, args ...string) (usage, error) {
	var runs []usage
	for range repeats + 1 {
		var stderr bytes.Buffer
		cmd := exec.CommandContext(ctx, program, args...)
		cmd.Stdin, cmd.Stderr, cmd.Env = bytes.NewReader(input), &stderr, append(os.Environ(), env...)
		out, err := cmd.Output()
		if err != nil {
			return usage{}, fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
		}
		if !bytes.Contains(out, []byte(want)) {
			return usage{}, fmt.Errorf("%s did not print %q: %.500s", cmd, want, out)
		}
		runs = append(runs, usageOf(cmd.ProcessState))
	}
	return typical(runs[1:]), nil
}

// coldStockKCL is the least that a function on the stock runtime does: it starts, and makes one call.
func coldStockKCL(ctx context.Context, source, k8s string) (usage, error) {
	self, err := os.Executable()
	if err != nil {
		return usage{}, err
	}
	call, err := json.Marshal(&api.ExecProgramArgs{
		KFilenameList: []string{"prog.k"},
		KCodeList:     []string{source},
		ExternalPkgs:  []*api.ExternalPkg{{PkgName: "k8s", PkgPath: k8s}},
		Args:          []*api.Argument{{Name: "items", Value: `[{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"c0"},"data":{"size":"0"}}]`}},
	})
	if err != nil {
		return usage{}, err
	}
	return piped(ctx, 5, call, "team: blue", []string{stockVar + "=1"}, self)
}

// coldStockPkl runs pkl eval, with no host process, on the input that weft-krm gets.
func coldStockPkl(ctx context.Context, e env, pkl string) (usage, error) {
	models, err := e.importPackage(ctx, "pkl", "k8s:1.34")
	if err != nil {
		return usage{}, err
	}
	main, list := filepath.Join(filepath.Dir(models), "main.pkl"), filepath.Join(filepath.Dir(models), "list.yaml")
	if err := errors.Join(
		os.WriteFile(main, []byte(stockPklMutator), 0o600),
		os.WriteFile(list, resourceList("PklRun", typedPklMutator, 1), 0o600),
	); err != nil {
		return usage{}, err
	}
	return piped(ctx, 9, nil, "team: blue", nil, pkl, "eval", main)
}

// krmFunction adds the CPU of all processes. Each baseline is one, where weft-krm has a worker
// too, and initialises the libraries of the catalog and of Kubernetes.
func krmFunction(ctx context.Context, e env) ([]result, error) {
	pkl, err := testenv.FindProgram("pkl")
	if err != nil {
		return nil, err
	}
	run := func(repeats int, kind, source string, items int) (usage, error) {
		vars := []string{"WEFT_CACHE=" + filepath.Join(e.scratch, "cache"), "PKL_EXEC=" + pkl}
		return piped(ctx, repeats, resourceList(kind, source, items), "team: blue", vars, filepath.Join(e.bin, "weft-krm"))
	}
	ratio := func(what string, a, b usage, limit float64) result {
		return result{
			what: "krm: " + what + ", CPU", value: a.cpu.Seconds() / b.cpu.Seconds(), unit: "x", bound: atMost, limit: limit,
			detail: fmt.Sprintf("%d ms against %d ms", a.cpu.Milliseconds(), b.cpu.Milliseconds()),
		}
	}

	k8s := filepath.Join(e.scratch, "k8s")
	if _, err := measure(ctx, filepath.Join(e.bin, "weft"), "import", "k8s:1.34", "--lang", "kcl", "-o", k8s); err != nil {
		return nil, err
	}
	const untypedMutator = `items = [item | {metadata.labels.team = "blue"} for item in option("items") or []]`
	var results []result
	for _, p := range []struct{ name, source string }{{"typed", typedMutator}, {"untyped", untypedMutator}} {
		ours, err := run(5, "KCLRun", p.source, 1)
		if err != nil {
			return results, err
		}
		theirs, err := coldStockKCL(ctx, p.source, k8s)
		if err != nil {
			return results, err
		}
		results = append(results, ratio("one cold "+p.name+" KCL run against a stock one", ours, theirs, 1))
	}
	ours, err := run(9, "PklRun", typedPklMutator, 1)
	if err != nil {
		return results, err
	}
	theirs, err := coldStockPkl(ctx, e, pkl)
	if err != nil {
		return results, err
	}
	results = append(results, ratio("one cold typed Pkl run against pkl eval", ours, theirs, 1))
	for _, p := range []struct{ kind, source string }{{"KCLRun", untypedMutator}, {"PklRun", pklMutator}} {
		tenth, err := run(3, p.kind, p.source, manyObjects/10)
		if err != nil {
			return results, err
		}
		many, err := run(1, p.kind, p.source, manyObjects)
		if err != nil {
			return results, err
		}
		results = append(results, ratio(p.kind+", 10,000 items against 1,000", many, tenth, 11))
	}
	return results, nil
}
