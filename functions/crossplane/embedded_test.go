package crossplane

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/testenv"
)

func TestDefaultSource(t *testing.T) {
	t.Setenv("PKL_EXEC", testenv.Program(t, "pkl"))
	dir := t.TempDir()
	for name, text := range map[string]string{
		"k/kcl.mod":    "[package]\nname = \"k\"\n",
		"k/main.k":     `items = [{apiVersion = "meta.krm.kcl.dev/v1alpha1", kind = "Context", data.ran = "kcl"}]`,
		"p/PklProject": `amends "pkl:Project"`,
		"p/main.pkl": `amends "@crossplane.contrib/CompositionResponse.pkl"
import "@crossplane.contrib/crossplane.pkl"
context { ["ran"] = "pkl"; ["input"] = crossplane.Request.input == null }`,
	} {
		file := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	e := engines.New(engines.Options{Dir: dir})
	t.Cleanup(func() { _ = e.Close() })
	for _, tc := range []struct{ source, request, ran, fatal string }{
		{source: "./k", request: "{}", ran: "kcl"},
		{source: "./k", request: "input: {}", ran: "kcl"},
		{source: "./k", request: "input: {kind: Other, spec: {params: {a: 1}}}", ran: "kcl"},
		{source: "./k", request: "input: {kind: Other, size: 1}", fatal: "size: unknown field"},
		{source: "./k", request: "input: {kind: Pkl}", fatal: "spec.type must be"},
		{source: "./p", request: "{}", ran: "pkl"},
		{source: "./p/main.pkl", request: "input: {}", ran: "pkl"},
		{source: "./p", request: "input: {kind: Pkl, spec: {size: 1}}", ran: "pkl"},
		{source: "./p", request: "input: {kind: Other, size: 1}", ran: "pkl"},
		{source: "./p", request: "input: {kind: Pkl, spec: {uri: ./other.pkl}}", fatal: "spec.type must be"},
		{source: "./p", request: "input: {kind: KCLInput, spec: {source: ./k}}", ran: "kcl"},
		{source: "./p", request: "input: {kind: KCLInput}", fatal: "no default source in KCL"},
		{request: "{}", fatal: "no default source"},
	} {
		rsp, err := New(Options{Engines: e, DefaultSource: tc.source}).RunFunction(t.Context(), fromYAML(t, &fnv1.RunFunctionRequest{}, tc.request))
		if err != nil || stringAt(rsp.GetContext(), "ran") != tc.ran || tc.fatal != "" && !strings.Contains(rsp.GetResults()[0].GetMessage(), tc.fatal) {
			t.Errorf("%+v: got %v, %v", tc, rsp, err)
		}
	}
}
