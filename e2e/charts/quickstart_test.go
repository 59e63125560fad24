package charts

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft/weft/internal/fetch/fetchtest"
	"github.com/weft/weft/internal/testenv"
	"github.com/weft/weft/schemas/builtin"
)

const imageDigest = "sha256:862ca45e61b32392f7941a1bdfdbe5ff8b6899070135f1bdca1c287d0057fc94"

// quickStarts are the first and the last program of knit's quick start.
var quickStarts = map[string][2]string{
	"kcl": {`import vendored.helm.podinfo
import knit.helm

[manifest for manifest in helm.template(podinfo.Chart{})]
`, `import vendored.helm.podinfo
import knit.helm
import knit.kustomize
import manifests

_chart = podinfo.Chart {
    releaseName = "my-app"
    values = podinfo.Values {
        ingress = podinfo.ValuesIngress {
            enabled = True
        }
    }
}

_manifests = helm.template(_chart)

_kustomization = kustomize.Kustomization {
    namespace = "team-a"
    images = [{
        name = "ghcr.io/stefanprodan/podinfo"
        digest = "` + imageDigest + `"
    }]
}

_kustomized = kustomize.build(_kustomization, _manifests)

manifests.yaml_stream(_kustomized)
`},
	"pkl": {`import "knit/helm.pkl"
import "vendored/helm/podinfo/Chart.pkl" as podinfo

output {
  value = helm.template(new podinfo.Chart {})
  renderer = new YamlRenderer { isStream = true; omitNullProperties = false }
}
`, `import "knit/helm.pkl"
import "knit/kustomize.pkl"
import "vendored/helm/podinfo/Chart.pkl" as podinfo

local chart = new podinfo.Chart {
  releaseName = "my-app"
  values { ingress { enabled = true } }
}

local kustomization = new kustomize.Kustomization {
  namespace = "team-a"
  images {
    new {
      name = "ghcr.io/stefanprodan/podinfo"
      digest = "` + imageDigest + `"
    }
  }
}

output {
  value = kustomize.build(kustomization, helm.template(chart))
  renderer = new YamlRenderer { isStream = true; omitNullProperties = false }
}
`},
}

// initVersion is the one that weft init records, which need not be the default of helm.
const initVersion = builtin.Newest + ".0"

func TestQuickStart(t *testing.T) {
	t.Run("podinfo", func(t *testing.T) {
		quickStart(t, testenv.Shared(t, "corpus", "charts", "podinfo"), "6.7.1", strings.NewReplacer())
	})
	t.Run("shop", func(t *testing.T) {
		quickStart(t, shop(t), "1.2.0", strings.NewReplacer("ghcr.io/stefanprodan/podinfo", "example.org/shop", "podinfo", "shop"))
	})
}

func quickStart(t *testing.T, chart, version string, adapt *strings.Replacer) {
	isolate(t)
	name, server, overlay := filepath.Base(chart), serve(t, chart), t.TempDir()
	write(t, overlay, "chart.yaml", string(outside(t, "helm", "template", "my-app", chart, "--kube-version", initVersion, "--include-crds", "--set", "ingress.enabled=true")))
	write(t, overlay, "kustomization.yaml", adapt.Replace("resources: [chart.yaml]\nnamespace: team-a\nimages:\n- name: ghcr.io/stefanprodan/podinfo\n  digest: "+imageDigest+"\n"))
	wants := [2][]byte{outside(t, "helm", "template", name, chart, "--kube-version", initVersion, "--include-crds"), outside(t, "kustomize", "build", overlay)}
	for _, lang := range languages {
		t.Run(lang, func(t *testing.T) {
			dir := t.TempDir()
			run(t, dir, map[string][]string{"kcl": {"init"}, "pkl": {"init", "--lang", "pkl"}}[lang]...)
			run(t, dir, "add", "helm", server.URL, name, "--version", version)
			// The vendored chart is all that a render needs.
			t.Setenv("WEFT_OFFLINE", "1")
			fetchtest.Isolate(t)
			for i, program := range quickStarts[lang] {
				write(t, dir, programs[lang].file, adapt.Replace(program))
				same(t, wants[i], run(t, dir, "render"))
			}
		})
	}
}
