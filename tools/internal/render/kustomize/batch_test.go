package kustomize

import (
	"fmt"
	"testing"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
)

func TestBatchesGiveWhatOneBuildDoes(t *testing.T) {
	text := ""
	for _, format := range []string{
		"{apiVersion: v1, kind: Pod, metadata: {name: p%d}, spec: {containers: [{name: a, image: a, envFrom: [{configMapRef: {name: c%[1]d}}]}]}}",
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: c%d}}",
	} {
		for i := range batchSize + 10 {
			text += fmt.Sprintf(format, i) + "\n---\n"
		}
	}
	resources, _ := document.Parse("", []byte(text[:len(text)-4]))
	if groups := batches(resources, nil); len(groups) != 3 {
		t.Errorf("got %d batches, want 3", len(groups))
	}
	build := func(fields string, resources []*document.Node) string {
		k, _ := document.Parse("", []byte("{namespace: a, namePrefix: x-, images: [{name: a, newTag: b}]"+fields+"}"))
		built, err := Function(Options{Root: t.TempDir()})(t.Context(), engine.Call{Args: document.NewArray(k[0], document.NewArray(resources...))})
		return fmt.Sprint(built, err)
	}
	clash := resources[len(resources)-1].With(document.NewString("other"), "metadata", "namespace")
	for _, given := range [][]*document.Node{resources, append(resources, clash)} {
		// This order is the usual one, and asks for one build.
		if got, want := build("", given), build(", sortOptions: {order: fifo}", given); got != want {
			t.Errorf("got  %.600s\nwant %.600s", got, want)
		}
	}
}
