package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/weft/weft/internal/testenv"
)

const (
	manyObjects = 10_000
	// The long runs take some seconds each, and so vary less than an import.
	validateRepeats = 3
)

// route is an HTTPRoute of everyday size. Its CRD is rich in CEL rules.
const route = `apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: shop-%[1]d
  labels: {app: shop}
spec:
  parentRefs: [{name: edge}]
  hostnames: [shop-%[1]d.example.org]
  rules:
    - matches: [{path: {type: PathPrefix, value: /api/%[1]d}}]
      filters:
        - type: RequestHeaderModifier
          requestHeaderModifier: {add: [{name: x-shop, value: "%[1]d"}]}
      backendRefs: [{name: api, port: 8080}]
    - backendRefs: [{name: web, port: 80}]
---
`

// A validation is one way to run weft validate, and what it typically costs.
type validation struct {
	objects int
	cores   int
	unused  string // A source of schemas that no object needs.

	usage
	wall     time.Duration
	compiled int
}

// validateMany misses its target for wall time if another program is using a core.
func validateMany(ctx context.Context, e env) ([]result, error) {
	aws, err := sharedCorpus(provider)
	if err != nil {
		return nil, err
	}
	pkg, err := e.weftImport(ctx, aws, kcl)
	if err != nil {
		return nil, err
	}
	cores := runtime.NumCPU()
	var (
		many     = &validation{objects: manyObjects, cores: cores}
		tenth    = &validation{objects: manyObjects / 10, cores: cores}
		serial   = &validation{objects: manyObjects, cores: 1}
		one      = &validation{objects: 1, cores: cores}
		packaged = &validation{objects: 1, cores: cores, unused: pkg.dir}
		asYAML   = &validation{objects: 1, cores: cores, unused: aws.dir}
	)
	if err := e.repeatValidations(ctx, many, tenth, serial, one, packaged, asYAML); err != nil {
		return nil, err
	}
	against := func(a, b time.Duration) string { return fmt.Sprintf("%.2f s against %.2f s", a.Seconds(), b.Seconds()) }
	unused := fmt.Sprintf("validate: %d unused CRDs ", len(aws.files))
	results := []result{{
		what:  "validate: 10,000 objects against 1,000, CPU",
		value: many.cpu.Seconds() / tenth.cpu.Seconds(), unit: "x", bound: atMost, limit: 11, detail: against(many.cpu, tenth.cpu),
	}, {
		what:  "validate: 10,000 objects against 1,000, peak memory",
		value: float64(many.peak) / float64(tenth.peak), unit: "x", bound: atMost, limit: 2,
		detail: fmt.Sprintf("%d MB against %d MB", many.peak/1e6, tenth.peak/1e6),
	}, {
		what:  unused + "as YAML, kinds compiled",
		value: float64(asYAML.compiled) / float64(one.compiled), unit: "x", bound: atMost, limit: 1,
		detail: fmt.Sprintf("%d against %d; CPU %s", asYAML.compiled, one.compiled, against(asYAML.cpu, one.cpu)),
	}, {
		what:  unused + "as a package, CPU",
		value: packaged.cpu.Seconds() / one.cpu.Seconds(), unit: "x", bound: atMost, limit: 1.3, detail: against(packaged.cpu, one.cpu),
	}}
	if cores > 1 {
		results = append(results, result{
			what:  fmt.Sprintf("validate: 10,000 objects, less wall time on %d cores than on one", cores),
			value: serial.wall.Seconds() / many.wall.Seconds(), unit: "x", bound: atLeast, limit: 1.5, detail: against(many.wall, serial.wall),
		})
	}
	return results, nil
}

// repeatValidations fills in the typical cost of each validation. They take turns.
func (e env) repeatValidations(ctx context.Context, all ...*validation) error {
	usages, walls := make([][]usage, len(all)), make([][]time.Duration, len(all))
	for range validateRepeats {
		for i, v := range all {
			if err := e.validateOnce(ctx, v); err != nil {
				return err
			}
			usages[i], walls[i] = append(usages[i], v.usage), append(walls[i], v.wall)
			// Other programs only ever add to wall time, so the least is the truest.
			v.usage, v.wall = typical(usages[i]), slices.Min(walls[i])
		}
	}
	return nil
}

func (e env) validateOnce(ctx context.Context, v *validation) error {
	crds, err := testenv.FindShared("corpus", "crds", "gateway-api")
	if err != nil {
		return err
	}
	weft, err := filepath.Abs(filepath.Join(e.bin, "weft"))
	if err != nil {
		return err
	}
	var routes []byte
	for i := range v.objects {
		routes = fmt.Appendf(routes, route, i)
	}
	file := filepath.Join(e.scratch, "routes.yaml")
	if err := os.WriteFile(file, routes, 0o666); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, runTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, weft, "validate", file, "--output", "json", "--schema", crds)
	if v.unused != "" {
		cmd.Args = append(cmd.Args, "--schema", v.unused)
	}
	var stderr bytes.Buffer
	cmd.Env, cmd.Stderr = append(os.Environ(), "GOMAXPROCS="+strconv.Itoa(v.cores)), &stderr
	start := time.Now()
	out, err := cmd.Output()
	if v.wall = time.Since(start); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	var report struct {
		Summary struct{ Valid, KindsCompiled int }
	}
	if err := json.Unmarshal(out, &report); err != nil {
		return err
	}
	if report.Summary.Valid != v.objects {
		return fmt.Errorf("only %d of %d objects were found valid", report.Summary.Valid, v.objects)
	}
	v.usage, v.compiled = usageOf(cmd.ProcessState), report.Summary.KindsCompiled
	return nil
}
