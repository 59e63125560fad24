package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/weft/weft/internal/lsptest"
	"github.com/weft/weft/internal/testenv"
)

// A typing is a file that is edited over and over. Its text has a name, and a number that is valid up to 10.
type typing struct {
	language, file string
	milliseconds   float64
	text           string
}

const brokenRule = "must not exceed"

func (t typing) valid(name string) string  { return fmt.Sprintf(t.text, name, 1) }
func (t typing) broken(name string) string { return fmt.Sprintf(t.text, name, 11) }

// typings each have ten WebApps, with the rule that the number breaks, and ten Deployments.
var typings = []typing{
	{"kcl", "apps.yaml", 50, tenTimes(typedManifests)},
	{"kcl", "main.k", 150, `import k8s.api.apps.v1
import vendored.schemas.models.platform.v1.webapp

_names = ["%s-${i}" for i in range(10)]

items = [webapp.WebApp {
    metadata.name = n
    spec = {image = "shop:1", autoscale = {minReplicas = %d, maxReplicas = 10}}
} for n in _names] + [v1.Deployment {
    metadata.name = n
    spec = {
        selector.matchLabels = {app = n}
        template.metadata.labels = {app = n}
        template.spec.containers = [{name = "main", image = "shop:1", ports = [{containerPort = 80}]}]
    }
} for n in _names]
`},
	{"pkl", "main.pkl", 150, `import "@k8s/api/apps/v1/Deployment.pkl"
import "vendored/schemas/models/platform/v1/WebApp.pkl"

local names = IntSeq(0, 9).map((i) -> "%s-\(i)")

items: Listing = new {
  for (app in names) {
    new WebApp {
      metadata { name = app }
      spec { image = "shop:1"; autoscale { minReplicas = %d; maxReplicas = 10 } }
    }
    new Deployment {
      metadata { name = app }
      spec {
        selector { matchLabels { ["app"] = app } }
        template {
          metadata { labels { ["app"] = app } }
          spec { containers { new { name = "main"; image = "shop:1"; ports { new { containerPort = 80 } } } } }
        }
      }
    }
  }
}
`},
}

func tenTimes(text string) (all string) {
	for i := range 10 {
		all += strings.ReplaceAll(text, "INDEX", strconv.Itoa(i))
	}
	return all
}

const typedManifests = `---
apiVersion: platform.example.org/v1
kind: WebApp
metadata: {name: %[1]s-INDEX}
spec: {image: "shop:1", autoscale: {minReplicas: %[2]d, maxReplicas: 10}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: %[1]s-INDEX}
spec:
  selector: {matchLabels: {app: %[1]s-INDEX}}
  template:
    metadata: {labels: {app: %[1]s-INDEX}}
    spec: {containers: [{name: main, image: "shop:1", ports: [{containerPort: 80}]}]}
`

// An editing is weft lsp with one file open.
type editing struct {
	*lsptest.Client
	cmd   *exec.Cmd
	file  string
	edits int
}

func edit(ctx context.Context, weft string, s *stopwatch, file string) (*editing, error) {
	e := &editing{cmd: exec.CommandContext(ctx, weft, "lsp"), file: filepath.Join(s.dir, file)}
	e.cmd.Dir, e.cmd.Stderr, e.cmd.Env = s.dir, os.Stderr, append(os.Environ(), "WEFT_CACHE="+filepath.Join(s.dir, ".cache"))
	to, noInput := e.cmd.StdinPipe()
	from, noOutput := e.cmd.StdoutPipe()
	err := errors.Join(s.err, noInput, noOutput)
	if err == nil {
		err = e.cmd.Start()
	}
	if err == nil {
		e.Client, err = lsptest.Connect(ctx, from, to)
	}
	return e, err
}

func (e *editing) close(ctx context.Context) error { return errors.Join(e.Close(ctx), e.cmd.Wait()) }

// keystroke gives the file a text that it has not had, and requires a mark with some words, or for none no mark.
func (e *editing) keystroke(ctx context.Context, text func(name string) string, want string) (time.Duration, error) {
	e.edits++
	began := time.Now()
	marks, err := e.Check(ctx, e.file, text("app"+strconv.Itoa(e.edits)))
	if err == nil && (want == "" && len(marks) > 0 || want != "" && (len(marks) == 0 || !strings.Contains(marks[0].Message, want))) {
		err = fmt.Errorf("%s has the marks %v, and should have %q", e.file, marks, want)
	}
	return time.Since(began), err
}

// latency returns the median time of some keystrokes, after a first.
func (e *editing) latency(ctx context.Context, count int, text func(name string) string, want string) (time.Duration, error) {
	var all []time.Duration
	for range count + 1 {
		took, err := e.keystroke(ctx, text, want)
		if err != nil {
			return 0, err
		}
		all = append(all, took)
	}
	return median(all[1:]), nil
}

func languageServer(ctx context.Context, e env) ([]result, error) {
	helm, noHelm := testenv.FindProgram("helm")
	charts, noCharts := largeChartFolders(e.scratch)
	results, err := eachTyping(ctx, e, keystrokes)
	if err := errors.Join(err, noHelm, noCharts); err != nil {
		return results, err
	}
	for _, chart := range charts {
		for _, language := range []string{"kcl", "pkl"} {
			measured, err := typedChart(ctx, filepath.Join(e.bin, "weft"), helm, chart, language, filepath.Join(e.scratch, language+"-"+filepath.Base(chart)))
			if results = append(results, measured...); err != nil {
				return results, err
			}
		}
	}
	return results, nil
}

func languageServerMemory(ctx context.Context, e env) ([]result, error) {
	return eachTyping(ctx, e, manyEdits)
}

// eachTyping measures a server of its own for each.
func eachTyping(ctx context.Context, e env, measure func(context.Context, *editing, typing) ([]result, error)) (results []result, err error) {
	root, noRoot := testenv.FindRoot()
	pkl, noPkl := testenv.FindProgram("pkl")
	if err := errors.Join(noRoot, noPkl, os.Setenv("PKL_EXEC", pkl)); err != nil {
		return nil, err
	}
	weft := filepath.Join(e.bin, "weft")
	for _, t := range typings {
		s := stopwatch{dir: filepath.Join(e.scratch, t.file)}
		s.write(t.file, t.valid("app"))
		s.run(ctx, weft, "init", "--lang", t.language)
		s.run(ctx, weft, "add", "k8s")
		s.run(ctx, weft, "add", "schemas", filepath.Join(root, "examples", "quickstart", "crds"), "--name", "models")
		open, err := edit(ctx, weft, &s, t.file)
		if err != nil {
			return results, err
		}
		measured, err := measure(ctx, open, t)
		if results, err = append(results, measured...), errors.Join(err, open.close(ctx)); err != nil {
			return results, err
		}
	}
	return results, nil
}

// keystrokes times valid edits and mistakes apart, as a program is run again to find the line of a mistake.
func keystrokes(ctx context.Context, e *editing, t typing) ([]result, error) {
	valid, failure := e.latency(ctx, 41, t.valid, "")
	broken, err := e.latency(ctx, 41, t.broken, brokenRule)
	of := func(what string, took time.Duration) result {
		return result{what: fmt.Sprintf("lsp: 20 objects in %s, %s", t.file, what), value: took.Seconds() * 1000, unit: " ms", bound: under, limit: t.milliseconds}
	}
	return []result{of("valid", valid), of("with a broken rule", broken)}, errors.Join(failure, err)
}

// manyEdits makes a mistake in one of ten. Workers grow until they are replaced, so it compares the peaks of two thousand edits.
func manyEdits(ctx context.Context, e *editing, t typing) ([]result, error) {
	const edits, window = 10_000, 2000
	var peaks [edits / window]int
	for i := range edits {
		text, want := t.valid, ""
		if i%10 == 0 {
			text, want = t.broken, brokenRule
		}
		if _, err := e.keystroke(ctx, text, want); err != nil {
			return nil, err
		}
		peaks[i/window] = max(peaks[i/window], residentBytes(family(e.cmd.Process.Pid)))
	}
	early, late := peaks[0], peaks[len(peaks)-1]
	return []result{{
		what: fmt.Sprintf("lsp-memory: %s, the last %d of %d edits against the first", t.file, window, edits), value: float64(late) / float64(early), unit: "x", bound: atMost, limit: 1.1,
		detail: fmt.Sprintf("%d MB against %d MB, with workers", late>>20, early>>20),
	}}, nil
}

// family returns a process and all below it. It needs Linux.
func family(pid int) []int {
	all := []int{pid}
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid)) // The pattern is valid.
	for _, list := range lists {
		data, _ := os.ReadFile(list) // The thread may have ended.
		for word := range strings.FieldsSeq(string(data)) {
			child, _ := strconv.Atoi(word)
			all = append(all, family(child)...)
		}
	}
	return all
}

func typedChart(ctx context.Context, weft, helm, chart, language, dir string) (results []result, err error) {
	s, program := stopwatch{dir: dir}, chartPrograms[language]
	packed := s.addChart(ctx, weft, helm, chart, language)
	text := func(format string) func(string) string {
		return func(name string) string { return fmt.Sprintf(program[1], fmt.Sprintf(format, name)) }
	}
	s.write(program[0], text("%s")("app"))
	var theirs []time.Duration
	for range 7 {
		s.wall = 0
		s.run(ctx, helm, "template", "r", packed, "--include-crds", "--values", "values.yaml", "--set", "nameOverride=by-helm")
		theirs = append(theirs, s.wall)
	}
	e, err := edit(ctx, weft, &s, program[0])
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, e.close(ctx)) }()
	for _, c := range [][3]string{{"valid", "%s", ""}, {"with an invalid name", "%s_", "must"}} {
		took, err := e.latency(ctx, 7, text(c[1]), c[2])
		if err != nil {
			return results, err
		}
		results = append(results, result{
			what: fmt.Sprintf("lsp: %s in %s, %s, time against helm", filepath.Base(chart), language, c[0]), value: took.Seconds() / median(theirs).Seconds(),
			unit: "x", bound: under, limit: 1, detail: fmt.Sprintf("%d ms against %d ms", took.Milliseconds(), median(theirs).Milliseconds()),
		})
	}
	return results, nil
}
