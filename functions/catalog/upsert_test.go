package catalog

import (
	"testing"

	"github.com/weft/weft/functions/catalog/internal/fncase"
)

func TestUpsertResource(t *testing.T) {
	job := func(version, notes, spec string) string {
		if notes != "" {
			notes = ", annotations: {" + notes + "}"
		}
		return "{apiVersion: " + version + ", kind: Job, metadata: {name: a" + notes + "}, spec: " + spec + "}\n"
	}
	const (
		path, target = "config.kubernetes.io/path: ", "config.kubernetes.io/target-path: "
		in, function = "internal.config.kubernetes.io/package-path: ", "config.kubernetes.io/function: x"
	)
	old := job("batch/v1", path+"a.yaml", "old")
	fncase.Run(t, upsertResource, map[string]fncase.Case{
		"ReplacesEveryOne": {
			Config: job("batch/v2", "k: v, "+function+", "+path+"c.yaml", "new"),
			Items:  old + "---\n" + job("batch/v1", "gone: x, "+path+"b.yaml", "old"),
			Want:   job("batch/v2", "k: v, "+path+"a.yaml", "new") + "---\n" + job("batch/v2", "k: v, "+path+"b.yaml", "new"),
		},
		"AddsOtherGroup": {Config: job("x.io/v1", path+"c.yaml", "new"), Items: old, Want: old + "---\n" + job("x.io/v1", "", "new")},
		"AddsAtTarget": {
			Config: job("batch/v1", target+"b.yaml", "new"), Items: old,
			Want: old + "---\n" + job("batch/v1", path+"b.yaml, internal."+path+"b.yaml", "new"),
		},
		"TargetInSubpackage": {
			Config: job("batch/v1", target+"sub/a.yaml, "+in+"/p", "new"),
			Items:  job("batch/v1", path+"a.yaml, "+in+"/p/sub", "old"), Want: job("batch/v1", path+"a.yaml, "+in+"/p/sub", "new"),
		},
		"SparesConfigs": {Config: job("batch/v1", "", "new"), Items: job("batch/v1", function, "old"), Want: job("batch/v1", function, "old") + "---\n" + job("batch/v1", "", "new")},
		"List":          {Config: "{kind: List, items: [" + job("v1", "", "first") + ", " + job("v1", "", "last") + "]}", Want: job("v1", "", "last")},
		"EmptyList":     {Config: "{kind: List}", Items: old},
		"NotAResource":  {Config: "{kind: List, items: [x]}", Err: "items[0]: needs apiVersion"},
		"NoConfig":      {Err: "a functionConfig is needed"},
	})
}
