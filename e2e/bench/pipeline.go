package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/weft/weft/internal/testenv"
)

var pipelineSteps = []struct{ function, config string }{
	{"set-namespace", "{namespace: shop}"},
	{"set-labels", "{team: blue}"},
	{"set-annotations", "{owner: ops}"},
	{"set-image", "{name: web, newTag: v2}"},
	{"ensure-name-substring", "{prepend: west-}"},
}

// pipelineApp is four resources, one of which refers to two others.
const pipelineApp = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: app%[1]d # Kept.
spec:
  selector:
    matchLabels:
      app: app%[1]d
  template:
    metadata:
      labels:
        app: app%[1]d
    spec:
      serviceAccountName: app%[1]d
      containers:
      - name: web
        image: web:v1
        envFrom:
        - configMapRef:
            name: app%[1]d
---
apiVersion: v1
kind: Service
metadata:
  name: app%[1]d
spec:
  selector:
    app: app%[1]d
  ports:
  - port: 80
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: app%[1]d
data:
  currency: EUR
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: app%[1]d
`

// A rendering is what one render in place cost and wrote.
type rendering struct {
	wall, cpu time.Duration
	apps      map[string]string
}

// renderFresh writes a package whose steps begin with prefix, and has a command render it.
func renderFresh(ctx context.Context, e env, resources int, prefix, program string, args ...string) (rendering, error) {
	dir, err := os.MkdirTemp(e.scratch, "package")
	if err != nil {
		return rendering{}, err
	}
	kptfile := []byte("apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: shop\npipeline:\n  mutators:\n")
	for _, step := range pipelineSteps {
		kptfile = fmt.Appendf(kptfile, "  - %s%s\n    configMap: %s\n", prefix, step.function, step.config)
	}
	r, watch := rendering{apps: map[string]string{}}, stopwatch{dir: dir}
	watch.err = os.WriteFile(filepath.Join(dir, "Kptfile"), kptfile, 0o600)
	for i := range resources / 4 {
		name := fmt.Sprintf("app%d.yaml", i)
		r.apps[name] = ""
		watch.err = cmp.Or(watch.err, os.WriteFile(filepath.Join(dir, name), fmt.Appendf(nil, pipelineApp, i), 0o600))
	}
	watch.run(ctx, program, args...)
	if watch.err != nil {
		return r, watch.err
	}
	for name := range r.apps {
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			return r, err
		}
		for _, want := range []string{"namespace: shop", "team: blue", "owner: ops", "web:v2", "serviceAccountName: west-app"} {
			if !bytes.Contains(data, []byte(want)) {
				return r, fmt.Errorf("%s left no %q in %s", program, want, name)
			}
		}
		r.apps[name] = string(data)
	}
	r.wall, r.cpu = watch.wall, watch.cpu
	return r, nil
}

// functionCPU is what weft-krm alone spends on the steps. The items lack the annotations that kpt adds.
func functionCPU(ctx context.Context, e env, resources int) (time.Duration, error) {
	list := []byte("apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:\n")
	for i := range resources / 4 {
		for doc := range strings.SplitSeq(fmt.Sprintf(pipelineApp, i), "---\n") {
			list = fmt.Appendf(list, "- %s\n", strings.ReplaceAll(strings.TrimSpace(doc), "\n", "\n  "))
		}
	}
	var total time.Duration
	for _, step := range pipelineSteps {
		input := fmt.Appendf(slices.Clip(list), "functionConfig: {apiVersion: v1, kind: ConfigMap, metadata: {name: input}, data: %s}\n", step.config)
		u, err := piped(ctx, 1, input, "ResourceList", nil, filepath.Join(e.bin, "weft-krm"), step.function)
		if err != nil {
			return 0, err
		}
		total += u.cpu
	}
	return total, nil
}

// renderPipeline has kpt run each step as weft-krm, by exec, and requires the same files of both.
// The ratio of growth varies with its short baseline.
func renderPipeline(ctx context.Context, e env) ([]result, error) {
	const many = 5000
	kpt, err := testenv.FindProgram("kpt")
	if err != nil {
		return nil, err
	}
	ours := func(resources int) (rendering, error) {
		runs := make([]rendering, 3)
		for i := range runs {
			var err error
			if runs[i], err = renderFresh(ctx, e, resources, "image: ", filepath.Join(e.bin, "weft"), "fn", "render"); err != nil {
				return rendering{}, err
			}
		}
		slices.SortFunc(runs, func(a, b rendering) int { return cmp.Compare(a.wall, b.wall) })
		return runs[1], nil
	}
	small, err := ours(many / 10)
	if err != nil {
		return nil, err
	}
	large, err := ours(many)
	if err != nil {
		return nil, err
	}
	theirs, err := renderFresh(ctx, e, many, "exec: "+filepath.Join(e.bin, "weft-krm")+" ", kpt, "fn", "render", "--allow-exec")
	if err != nil {
		return nil, err
	}
	share, err := functionCPU(ctx, e, many)
	if err != nil {
		return nil, err
	}
	if !maps.Equal(large.apps, theirs.apps) {
		err = errors.New("weft and kpt wrote different files")
	}
	ratio := func(what string, a, b time.Duration, bound bound, limit float64) result {
		return result{
			what: "pipeline: " + what, value: a.Seconds() / b.Seconds(), unit: "x", bound: bound, limit: limit,
			detail: fmt.Sprintf("%d ms against %d ms", a.Milliseconds(), b.Milliseconds()),
		}
	}
	alone := ratio("kpt's CPU without weft-krm's, against weft's", theirs.cpu-share, large.cpu, atLeast, 3)
	alone.detail += fmt.Sprintf("; weft-krm takes %d ms more", share.Milliseconds())
	return []result{
		ratio("kpt against weft, wall time", theirs.wall, large.wall, atLeast, 3),
		alone,
		ratio("5,000 resources against 500, CPU", large.cpu, small.cpu, atMost, 11),
	}, err
}
