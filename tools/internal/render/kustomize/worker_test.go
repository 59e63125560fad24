package kustomize

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/tools/internal/render/isolate"
)

func TestABuildThatKeepsDoublingIsStopped(t *testing.T) {
	var copies []string
	for i := range 40 {
		copies = append(copies, fmt.Sprintf("{op: copy, from: /data, path: /data/k%d}", i))
	}
	_, err := build(t, Options{Root: t.TempDir(), Limits: engine.Limits{Timeout: 200 * time.Millisecond}},
		"patches: [{target: {kind: ConfigMap}, patch: ["+strings.Join(copies, ", ")+"]}]", "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: b}}")
	if _, ok := errors.AsType[*isolate.Stopped](err); !ok {
		t.Errorf("got %v", err)
	}
}

// Only a resource that has no namespace can mean a target in any.
func TestTheScopeOfACustomKindOutlastsItsWorker(t *testing.T) {
	for scope, want := range map[string]string{"Cluster": "p-s", "Namespaced": "s"} {
		got, err := build(t, Options{Root: t.TempDir()}, "namePrefix: p-", strings.Replace(cartCRD, "Namespaced", scope, 1)+
			cart+"spec: {refs: [{kind: Secret, name: s}]}\n---\n{apiVersion: v1, kind: Secret, metadata: {name: s, namespace: far}}")
		if err != nil {
			t.Fatal(err)
		}
		if name := got[1].Get("spec", "refs").Items()[0].Get("name").Text(); name != want {
			t.Errorf("%s: got %s, want %s", scope, name, want)
		}
	}
}
