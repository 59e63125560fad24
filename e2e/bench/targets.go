package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/weft/weft/internal/testenv"
)

const (
	projectCharts  = 30
	projectTargets = 10
)

// manyTargets edits one value in a project whose targets have three charts each, and in one whose targets have all.
func manyTargets(ctx context.Context, e env) (results []result, err error) {
	pkl, err := testenv.FindProgram("pkl")
	if err := errors.Join(err, os.Setenv("PKL_EXEC", pkl)); err != nil {
		return nil, err
	}
	for _, language := range []string{"kcl", "pkl"} {
		for _, each := range []int{projectCharts / projectTargets, projectCharts} {
			r, err := editOneTarget(ctx, filepath.Join(e.bin, "weft"), language, each, filepath.Join(e.scratch, fmt.Sprint(language, each)))
			if err != nil {
				return results, err
			}
			results = append(results, r)
		}
	}
	return results, nil
}

// targetProgram returns the file and the text of a target. The first of its charts gets a name.
func targetProgram(language string, target, each int, name string) (file, text string) {
	var imports, calls []string
	for i := range each {
		chart := fmt.Sprint("c", (target*each+i)%projectCharts)
		if language == "kcl" {
			imports = append(imports, "import vendored.helm."+chart+"\n")
			calls = append(calls, fmt.Sprintf("helm.template(%s.Chart {releaseName = \"%[1]s-env%d\", values.nameOverride = %q})", chart, target, name))
		} else {
			imports = append(imports, fmt.Sprintf("import \"vendored/helm/%s/Chart.pkl\" as %[1]s\n", chart))
			calls = append(calls, fmt.Sprintf("...helm.template(new %s.Chart { releaseName = \"%[1]s-env%d\"; values { nameOverride = %q } })", chart, target, name))
		}
		name = "app"
	}
	if language == "kcl" {
		return fmt.Sprintf("env%d.k", target), "import knit.helm\n" + strings.Join(imports, "") + "items = [\n    " + strings.Join(calls, "\n    ") + "\n]\n"
	}
	return fmt.Sprintf("env%d.pkl", target), "import \"knit/helm.pkl\"\n" + strings.Join(imports, "") + "items = new Listing {\n  " + strings.Join(calls, "\n  ") + "\n}\n"
}

// editOneTarget compares wall time with that of a full run on an empty cache. The edited target
// is a tenth of the work, but its program has one core where a full run has all.
func editOneTarget(ctx context.Context, weft, language string, each int, dir string) (result, error) {
	s := stopwatch{dir: dir}
	config := []byte("version: 1\nlanguage: " + language + "\ncharts:\n")
	for i := range projectCharts {
		s.writeChart(fmt.Sprint("charts/c", i), 4)
		config = fmt.Appendf(config, "- {name: c%d, repository: charts/c%[1]d}\n", i)
	}
	config = append(config, "targets:\n"...)
	for i := range projectTargets {
		file, text := targetProgram(language, i, each, "app")
		s.write(file, text)
		config = fmt.Appendf(config, "- {name: env%d, program: %s, output: rendered/env%[1]d}\n", i, file)
	}
	s.run(ctx, weft, "init", "--lang", language)
	s.write("weft.yaml", string(config))
	s.run(ctx, weft, "generate")

	var full, edited []time.Duration
	for i := range 3 {
		s.forget()
		s.err, s.wall = errors.Join(s.err, os.RemoveAll(filepath.Join(dir, "rendered"))), 0
		s.run(ctx, weft, "render")
		full, s.wall = append(full, s.wall), 0

		name := fmt.Sprint("edit", i)
		s.write(targetProgram(language, 0, each, name))
		s.run(ctx, weft, "render")
		_, err := os.Stat(filepath.Join(dir, "rendered", "env0", "service_c0-env0-"+name+"-part0.yaml"))
		edited, s.err = append(edited, s.wall), errors.Join(s.err, err)
	}
	return result{
		what:  fmt.Sprintf("targets: an edit in %s, with %d charts in each, time against a full run", language, each),
		value: 100 * median(edited).Seconds() / median(full).Seconds(), unit: "%", bound: atMost, limit: 10,
		detail: fmt.Sprintf("%d ms against %d ms", median(edited).Milliseconds(), median(full).Milliseconds()),
	}, s.err
}

// kustomizeGrowth builds ten times as many objects.
func kustomizeGrowth(ctx context.Context, e env) ([]result, error) {
	s := stopwatch{dir: e.scratch}
	s.write("main.k", `import knit.kustomize

_objects = [{apiVersion = "v1", kind = "ConfigMap", metadata.name = "c${i}", data.key = "value"} for i in range(option("count"))]
items = kustomize.build({namespace = "shop", namePrefix = "a-", labels = [{pairs.team = "web"}]}, _objects)
`)
	cpu := func(count int) time.Duration {
		var all []time.Duration
		for range 3 {
			s.cpu = 0
			s.run(ctx, filepath.Join(e.bin, "weft"), "render", "-D", fmt.Sprint("count=", count))
			all = append(all, s.cpu)
		}
		return median(all)
	}
	few, many := cpu(300), cpu(3000)
	return []result{{
		what: "kustomize: 3,000 objects against 300, CPU", value: many.Seconds() / few.Seconds(), unit: "x", bound: atMost, limit: 10,
		detail: fmt.Sprintf("%d ms against %d ms", many.Milliseconds(), few.Milliseconds()),
	}}, s.err
}
