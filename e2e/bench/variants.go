package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

const variantsKptfile = `apiVersion: kpt.dev/v1
kind: Kptfile
metadata:
  name: shop
pipeline:
  mutators:
  - image: set-namespace
    configMap: {namespace: shop}
`

const variantsSet = `apiVersion: config.porch.kpt.dev/v1alpha2
kind: PackageVariantSet
metadata: {name: fleet}
spec:
  upstream: {repo: catalog, package: shop, revision: 1}
  targets:
  - objectSelector: {apiVersion: example.org/v1, kind: Site}
    template:
      pipeline:
        mutators:
        - image: set-annotations
          configMapExprs:
          - {key: site, valueExpr: "target.name + '-' + downstream.package + '-' + string(size(byKind['Service']))"}
`

// countingGit notes each call and passes it on.
const countingGit = `#!/bin/sh
echo " $* " >> "$CALLS"
exec "$REAL" "$@"
`

// makeVariants fans a package of 20 resources out from a new git repository, and counts git's fetches.
func makeVariants(ctx context.Context, e env, sites int) (watch stopwatch, fetches int, err error) {
	dir, err := os.MkdirTemp(e.scratch, "variants")
	if err != nil {
		return watch, 0, err
	}
	setup := stopwatch{dir: dir, err: os.MkdirAll(filepath.Join(dir, "repo", "shop"), 0o700)}
	files := map[string][]byte{"repo/shop/Kptfile": []byte(variantsKptfile), "fleet.yaml": []byte(variantsSet)}
	for i := range 5 {
		files[fmt.Sprintf("repo/shop/app%d.yaml", i)] = fmt.Appendf(nil, pipelineApp, i)
	}
	for i := range sites {
		files["fleet.yaml"] = fmt.Appendf(files["fleet.yaml"], "---\napiVersion: example.org/v1\nkind: Site\nmetadata: {name: site%d}\n", i)
	}
	for name, data := range files {
		setup.err = cmp.Or(setup.err, os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}
	for _, args := range []string{"init", "add .", "commit -m shop", "tag shop/v1"} {
		setup.run(ctx, "git", strings.Fields("-C repo -c user.name=bench -c user.email=bench@example.org "+args)...)
	}
	git, err := exec.LookPath("git")
	watch = stopwatch{dir: dir, err: cmp.Or(err, setup.err, os.WriteFile(filepath.Join(dir, "git"), []byte(countingGit), 0o700))}
	trace, path := filepath.Join(dir, "trace"), dir+string(filepath.ListSeparator)+os.Getenv("PATH")
	watch.run(ctx, "env", "CALLS="+trace, "REAL="+git, "PATH="+path,
		filepath.Join(e.bin, "weft"), "pkg", "variants", "fleet.yaml", "--repo", "catalog=git::repo", "-o", "out")
	if watch.err != nil {
		return watch, 0, watch.err
	}
	last := fmt.Sprintf("site%d", sites-1)
	app, err := os.ReadFile(filepath.Join(dir, "out", last, "shop", "app4.yaml"))
	if err == nil && !strings.Contains(string(app), last+"-shop-5") {
		err = errors.New("the last variant lacks its annotation")
	}
	calls, traceErr := os.ReadFile(trace)
	return watch, strings.Count(string(calls), " fetch "), cmp.Or(err, traceErr)
}

// typicalFanOut returns the middle of three runs by CPU time, and the most fetches of any.
func typicalFanOut(ctx context.Context, e env, sites int) (watch stopwatch, fetches int, err error) {
	var runs []stopwatch
	for range 3 {
		run, fetched, err := makeVariants(ctx, e, sites)
		if err != nil {
			return stopwatch{}, 0, err
		}
		runs, fetches = append(runs, run), max(fetches, fetched)
	}
	slices.SortFunc(runs, func(a, b stopwatch) int { return cmp.Compare(a.cpu, b.cpu) })
	return runs[len(runs)/2], fetches, nil
}

func fanOut(ctx context.Context, e env) ([]result, error) {
	small, _, err := typicalFanOut(ctx, e, 100)
	if err != nil {
		return nil, err
	}
	large, fetches, err := typicalFanOut(ctx, e, 1000)
	if err != nil {
		return nil, err
	}
	return []result{
		{
			what: "variants: 1,000 against 100, CPU", value: large.cpu.Seconds() / small.cpu.Seconds(), unit: "x", bound: atMost, limit: 11,
			detail: fmt.Sprintf("%d ms against %d ms; wall time %d ms against %d ms on %d cores",
				large.cpu.Milliseconds(), small.cpu.Milliseconds(), large.wall.Milliseconds(), small.wall.Milliseconds(), runtime.NumCPU()),
		},
		{what: "variants: git fetches for 1,000", value: float64(fetches), bound: atMost, limit: 1},
	}, nil
}
