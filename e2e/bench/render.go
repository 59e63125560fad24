package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/weft/weft/internal/testenv"
)

const podinfoDigest = "sha256:862ca45e61b32392f7941a1bdfdbe5ff8b6899070135f1bdca1c287d0057fc94"

// renderFiles are knit's quick start, for Weft and for the stock tools.
var renderFiles = map[string]string{
	"main.k": `import vendored.helm.podinfo
import knit.helm
import knit.kustomize
import manifests

_chart = podinfo.Chart {releaseName = "my-app", values = podinfo.Values {ingress = podinfo.ValuesIngress {enabled = True}}}
_kustomization = kustomize.Kustomization {
    namespace = "team-a"
    images = [{name = "ghcr.io/stefanprodan/podinfo", digest = "` + podinfoDigest + `"}]
}
manifests.yaml_stream(kustomize.build(_kustomization, helm.template(_chart)))
`,
	"kustomization.yaml": "resources: [chart.yaml]\nnamespace: team-a\nimages:\n- name: ghcr.io/stefanprodan/podinfo\n  digest: " + podinfoDigest + "\n",
}

// A stopwatch runs programs in a folder, and adds up what they cost. It stops at the first error.
type stopwatch struct {
	dir       string
	wall, cpu time.Duration
	err       error
}

func (s *stopwatch) run(ctx context.Context, program string, args ...string) []byte {
	if s.err != nil {
		return nil
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Stderr, cmd.Env = s.dir, &stderr, append(os.Environ(), "WEFT_CACHE="+filepath.Join(s.dir, ".cache"))
	start := time.Now()
	out, err := cmd.Output()
	if err != nil {
		s.err = fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
		return nil
	}
	s.wall, s.cpu = s.wall+time.Since(start), s.cpu+usageOf(cmd.ProcessState).cpu
	return out
}

// renderChart has a small chart, so much of the time is the start of weft, which initialises Helm and Kubernetes.
func renderChart(ctx context.Context, e env) ([]result, error) {
	chart, noChart := testenv.FindShared("corpus", "charts", "podinfo")
	helm, noHelm := testenv.FindProgram("helm")
	kustomize, noKustomize := testenv.FindProgram("kustomize")
	if err := errors.Join(noChart, noHelm, noKustomize); err != nil {
		return nil, err
	}
	weft, setup := filepath.Join(e.bin, "weft"), stopwatch{dir: e.scratch}
	setup.run(ctx, weft, "init")
	setup.run(ctx, weft, "add", "helm", chart)
	for name, text := range renderFiles {
		setup.err = errors.Join(setup.err, os.WriteFile(filepath.Join(e.scratch, name), []byte(text), 0o644))
	}
	if setup.err != nil {
		return nil, setup.err
	}

	// The ways take turns, so that other load falls on all alike.
	ways := []func(*stopwatch) []byte{
		func(s *stopwatch) []byte {
			out := s.run(ctx, helm, "template", "my-app", chart, "--include-crds", "--set", "ingress.enabled=true")
			s.err = errors.Join(s.err, os.WriteFile(filepath.Join(s.dir, "chart.yaml"), out, 0o644))
			return s.run(ctx, kustomize, "build")
		},
		func(s *stopwatch) []byte { return s.run(ctx, weft, "render", "--no-validate") },
		func(s *stopwatch) []byte { return s.run(ctx, weft, "render") },
	}
	walls, cpus := make([][]time.Duration, len(ways)), make([][]time.Duration, len(ways))
	for range 11 {
		for i, way := range ways {
			s := stopwatch{dir: e.scratch}
			if out := way(&s); s.err != nil {
				return nil, s.err
			} else if !bytes.Contains(out, []byte(podinfoDigest)) {
				return nil, fmt.Errorf("the image was not changed: %.500s", out)
			}
			walls[i], cpus[i] = append(walls[i], s.wall), append(cpus[i], s.cpu)
		}
	}
	ratio := func(what string, i int) result {
		ours, theirs := median(walls[i]), median(walls[0])
		return result{
			what: "render: " + what + " against helm and kustomize, time", value: ours.Seconds() / theirs.Seconds(), unit: "x", bound: atMost, limit: 1,
			detail: fmt.Sprintf("%d ms against %d ms; CPU %d ms against %d ms", ours.Milliseconds(), theirs.Milliseconds(), median(cpus[i]).Milliseconds(), median(cpus[0]).Milliseconds()),
		}
	}
	return []result{ratio("podinfo unvalidated", 1), ratio("podinfo validated", 2)}, nil
}
