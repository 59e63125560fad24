package helm

import (
	"errors"
	"maps"
	"testing"
	"time"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/fetch/fetchtest"
	"github.com/weft/weft/tools/internal/render/isolate"
)

func execute(t *testing.T, template string, limits engine.Limits, chance *dice) (map[string]string, error) {
	t.Helper()
	chart, err := Open(Ref{}, packChart(t, "1.0.0", fetchtest.Files{"templates/a.yaml": template}))
	if err != nil {
		t.Fatal(err)
	}
	return request{ReleaseName: "web", KubeVersion: "1.36", limits: limits}.execute(t.Context(), chart.Loaded, chance)
}

func TestATemplateThatLoopsIsStopped(t *testing.T) {
	_, err := execute(t, "{{ range 9000000000000 }}{{ end }}", engine.Limits{Timeout: 100 * time.Millisecond}, &dice{})
	if _, ok := errors.AsType[*isolate.Stopped](err); !ok {
		t.Errorf("got %v", err)
	}
}

func TestDiceGiveAnotherWorkerTheSame(t *testing.T) {
	const template = `{{ $ca := genCAWithKey "a" 1 (genPrivateKey "ecdsa") }}{{ (genSignedCertWithKey "b" nil nil 1 $ca (genPrivateKey "ecdsa")).Cert }}` +
		`{{ now }} {{ now | dateModify "1h" | date "15:04:05.000000" }} {{ randInt 0 1 }} {{ randAlpha 0 }} {{ randBytes 9 }}`
	var chance dice
	first, err := execute(t, template, engine.Limits{}, &chance)
	if err != nil {
		t.Fatal(err)
	}
	if second, err := execute(t, template, engine.Limits{Workers: 1}, &chance); err != nil || !maps.Equal(first, second) {
		t.Errorf("got %v and then %v, with the error %v", first, second, err)
	}
}

func TestValuesSurviveTheWayToTheWorker(t *testing.T) {
	const template = `{{ .Files.GetBytes "empty" | toJson }} {{ toDate "2006-01-02 MST" "2020-01-01 EST" | dateModify "1h" | toString | hasSuffix "EST" }}`
	chart, err := Open(Ref{}, packChart(t, "1.0.0", fetchtest.Files{"templates/a.yaml": template, "empty": ""}))
	if err != nil {
		t.Fatal(err)
	}
	files, err := request{ReleaseName: "web", KubeVersion: "1.36"}.execute(t.Context(), chart.Loaded, &dice{})
	if got := files[chart.Loaded.Name()+"/templates/a.yaml"]; err != nil || got != `"" true` {
		t.Errorf("got %q, with the error %v", got, err)
	}
}
