package catalog

import (
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/yamllayout"
)

func TestConfigTakesScalarsAsTheyAreWritten(t *testing.T) {
	config, err := krm.ParseNode("{kind: SetLabels, labels: {on: yes, mode: 0644, tag: 1.10}, additionalLabelFields: [{path: more, create: yes}]}")
	if err != nil {
		t.Fatal(err)
	}
	list := &krm.List{Config: yaml.NewRNode(config), Items: []*yaml.RNode{yaml.MustParse("{apiVersion: v1, kind: ConfigMap}")}}
	if err := setLabels(newEnv(), "")(t.Context(), list); err != nil {
		t.Fatal(err)
	}
	const want = `{"mode":"0644","on":"yes","tag":"1.10"}`
	if got, _ := yamllayout.Sent(list.Items[0].YNode()); got.Get("more").String() != want {
		t.Errorf("got %v, want %s in more", got, want)
	}
}
