package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/weft/weft/internal/testenv"
)

// chartPrograms render a chart called c with one value, which is the one that is edited.
var chartPrograms = map[string][2]string{
	"kcl": {"main.k", "import knit.helm\nimport vendored.helm.c\n\nitems = helm.template(c.Chart {releaseName = \"r\", values.nameOverride = \"%s\", valueFiles = [\"values.yaml\"]})\n"},
	"pkl": {"main.pkl", `import "knit/helm.pkl"
import "vendored/helm/c/Chart.pkl" as c

items = helm.template(new c.Chart { releaseName = "r"; values { nameOverride = "%s" }; valueFiles { "values.yaml" } })
`},
}

func median(all []time.Duration) time.Duration { return slices.Sorted(slices.Values(all))[len(all)/2] }

func (s *stopwatch) write(name, text string) {
	name = filepath.Join(s.dir, name)
	s.err = errors.Join(s.err, os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(text), 0o644))
}

// forget empties the cache of renders, and leaves the runtimes that a first use of Weft unpacks.
func (s *stopwatch) forget() {
	s.err = errors.Join(s.err, os.RemoveAll(filepath.Join(s.dir, ".cache", "v1", "memos")))
}

// largeChartFolders returns those in WEFT_CHARTS, or else two that it makes.
func largeChartFolders(scratch string) ([]string, error) {
	if charts := filepath.SplitList(os.Getenv("WEFT_CHARTS")); len(charts) > 0 {
		return charts, nil
	}
	return makeLargeCharts(scratch)
}

func largeCharts(ctx context.Context, e env) (results []result, err error) {
	helm, noHelm := testenv.FindProgram("helm")
	pkl, noPkl := testenv.FindProgram("pkl")
	charts, err := largeChartFolders(e.scratch)
	if err := errors.Join(err, noHelm, noPkl, os.Setenv("PKL_EXEC", pkl)); err != nil {
		return nil, err
	}
	for _, chart := range charts {
		for _, language := range []string{"kcl", "pkl"} {
			measured, err := largeChart(ctx, filepath.Join(e.bin, "weft"), helm, chart, language, filepath.Join(e.scratch, language+"-"+filepath.Base(chart)))
			if err != nil {
				return results, err
			}
			results = append(results, measured...)
		}
	}
	return results, nil
}

// addChart starts a project with a chart called c, and with its ci/bench-values.yaml as values.yaml. It returns the chart's archive.
func (s *stopwatch) addChart(ctx context.Context, weft, helm, chart, language string) string {
	values, _ := os.ReadFile(filepath.Join(chart, "ci", "bench-values.yaml")) // Most charts need none.
	s.write("values.yaml", string(values))
	s.run(ctx, helm, "package", chart, "--destination", "packed")
	packed, _ := filepath.Glob(filepath.Join(s.dir, "packed", "*.tgz")) // The pattern is valid.
	if len(packed) != 1 {
		s.err = errors.Join(s.err, errors.New("helm has made no archive"))
		return ""
	}
	s.run(ctx, weft, "init", "--lang", language)
	s.run(ctx, weft, "add", "helm", packed[0], "--name", "c")
	return packed[0]
}

// largeChart edits a value that renames every object but the CRDs. Helm copies the files
// in crds without parsing them, where a first render must parse and check them.
func largeChart(ctx context.Context, weft, helm, chart, language, dir string) ([]result, error) {
	s := stopwatch{dir: dir}
	packed := s.addChart(ctx, weft, helm, chart, language)
	var theirs, first, edited []time.Duration
	measure := func(into *[]time.Duration, name, program string, args ...string) {
		s.write(chartPrograms[language][0], fmt.Sprintf(chartPrograms[language][1], name))
		s.cpu = 0
		if out := s.run(ctx, program, args...); s.err == nil && (!bytes.Contains(out, []byte(name)) || !bytes.Contains(out, []byte("openAPIV3Schema"))) {
			s.err = fmt.Errorf("%s has not rendered the value %s, or no CRD", program, name)
		}
		*into = append(*into, s.cpu)
	}
	for i := range 7 {
		measure(&theirs, "by-helm", helm, "template", "r", packed, "--include-crds", "--values", "values.yaml", "--set", "nameOverride=by-helm")
		s.forget()
		measure(&first, fmt.Sprint("first-", i), weft, "render")
		measure(&edited, fmt.Sprint("edited-", i), weft, "render")
	}
	ratio := func(what string, ours []time.Duration, limit float64) result {
		return result{
			what: fmt.Sprintf("charts: %s in %s, %s, CPU against helm", filepath.Base(chart), language, what), value: median(ours).Seconds() / median(theirs).Seconds(),
			unit: "x", bound: atMost, limit: limit, detail: fmt.Sprintf("%d ms against %d ms", median(ours).Milliseconds(), median(theirs).Milliseconds()),
		}
	}
	return []result{ratio("first", first, 2), ratio("edited", edited, 1)}, s.err
}

const componentTemplate = `{{- $c := .Values.NAME }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "name" . }}-NAME
  labels: {{- include "labels" (dict "root" . "part" "NAME") | nindent 4 }}
spec:
  replicas: {{ $c.replicas }}
  selector:
    matchLabels: {{- include "labels" (dict "root" . "part" "NAME") | nindent 6 }}
  template:
    metadata:
      labels: {{- include "labels" (dict "root" . "part" "NAME") | nindent 8 }}
    spec:
      containers:
      - name: main
        image: {{ tpl $c.image . }}
        resources: {{- toYaml $c.resources | nindent 10 }}
        envFrom: [{configMapRef: {name: {{ include "name" . }}-NAME}}]
        ports: [{name: http, containerPort: 8080}]
---
apiVersion: v1
kind: Service
metadata:
  name: {{ include "name" . }}-NAME
spec:
  selector: {{- include "labels" (dict "root" . "part" "NAME") | nindent 4 }}
  ports: [{port: 80, targetPort: http}]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "name" . }}-NAME
data:
`

const chartHelpers = `{{- define "name" }}{{ .Release.Name }}-{{ .Values.nameOverride | default .Chart.Name }}{{ end }}
{{- define "labels" }}
app.kubernetes.io/name: {{ include "name" .root }}
app.kubernetes.io/component: {{ .part }}
{{- end }}
`

// writeChart makes a chart of some components, each of three objects with fifty settings.
func (s *stopwatch) writeChart(name string, components int) {
	values := []byte("nameOverride: \"\"\n")
	for i := range components {
		part := fmt.Sprint("part", i)
		template := []byte(componentTemplate)
		values = fmt.Appendf(values, "%s:\n  replicas: 1\n  image: example.org/{{ .Chart.Name }}:1\n  resources: {requests: {cpu: 100m}}\n", part)
		for j := range 50 {
			values = fmt.Appendf(values, "  # -- The setting of this number, which reaches the component as a variable.\n  setting%d: value-%[1]d\n", j)
			template = fmt.Appendf(template, "  {{- with $c.setting%d }}\n  SETTING_%[1]d: {{ . | quote }}\n  {{- end }}\n", j)
		}
		s.write(name+"/templates/"+part+".yaml", strings.ReplaceAll(string(template), "NAME", part))
	}
	s.write(name+"/Chart.yaml", "apiVersion: v2\nversion: 1.0.0\nname: "+filepath.Base(name)+"\n")
	s.write(name+"/values.yaml", string(values))
	s.write(name+"/templates/_helpers.tpl", chartHelpers)
}

// makeLargeCharts makes two with the CRDs of kube-prometheus-stack and of argo-cd, where those charts have them, and about as many objects.
func makeLargeCharts(dir string) (charts []string, err error) {
	s := stopwatch{dir: dir}
	for _, c := range []struct {
		name, folder string
		components   int
	}{{"prometheus-operator", "crds", 42}, {"argo-cd", "templates", 17}} {
		crds, err := testenv.FindShared("corpus", "crds", c.name)
		if err != nil {
			return nil, err
		}
		s.writeChart(c.name, c.components)
		files, _ := filepath.Glob(filepath.Join(crds, "*.yaml")) // The pattern is valid.
		for _, file := range files {
			data, err := os.ReadFile(file)
			if s.err = errors.Join(s.err, err); c.folder == "templates" {
				data = bytes.ReplaceAll(data, []byte("{{"), []byte(`{{ "{{" }}`))
			}
			s.write(filepath.Join(c.name, c.folder, filepath.Base(file)), string(data))
		}
		charts = append(charts, filepath.Join(dir, c.name))
	}
	return charts, s.err
}
