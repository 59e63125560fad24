package helm

import (
	"bytes"
	"context"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/lazy"
)

const (
	crdKind = "CustomResourceDefinition"
	// maxSwitches bounds the values that are tried for one chart.
	maxSwitches = 16
)

var condition = lazy.Regexp(`\{\{-?\s*(?:else\s+)?(?:if|with)\s[^}]*`)

// switchedCRDs renders only the templates of a chart and its subcharts that may hold CRDs: with the defaults, and then with
// the values in their conditions set to true. It gives add each output. Those are often off, and the whole chart may need values.
func (r request) switchedCRDs(ctx context.Context, chart *chartv2.Chart, add func(path, text string)) error {
	alone, switches := clone(chart), []string{""}
	alone.Templates, alone.Metadata.KubeVersion = nil, ""
	found := false
	for _, file := range chart.Templates {
		if strings.HasPrefix(path.Base(file.Name), "_") {
			alone.Templates = append(alone.Templates, file)
		} else if head, _, hasKind := bytes.Cut(file.Data, []byte(crdKind)); hasKind || strings.Contains(strings.ToLower(file.Name), "crd") {
			alone.Templates, found = append(alone.Templates, file), true
			for _, tested := range valuePath().FindAllSubmatch(bytes.Join(condition().FindAll(head, -1), nil), -1) {
				switches = append(switches, string(tested[1]))
			}
		}
	}
	for _, sub := range alone.Dependencies() {
		sub.Templates = slices.DeleteFunc(slices.Clone(sub.Templates), func(file *common.File) bool { return !strings.HasPrefix(path.Base(file.Name), "_") })
	}
	slices.Sort(switches)
	switches = slices.Compact(switches)
	// Each is tried alone, as two may exclude each other, and then all together.
	all, defaults := document.NewObject(), document.From(chart.Values)
	var trials []*document.Node
	for _, name := range switches[:min(len(switches), maxSwitches)] {
		keys := strings.Split(name, ".")
		if was := defaults.Get(keys...); name == "" {
			trials = append(trials, document.NewObject())
		} else if was.Type() <= document.Bool && !was.Bool() {
			trials, all = append(trials, document.NewObject().With(document.NewBool(true), keys...)), all.With(document.NewBool(true), keys...)
		}
	}
	if len(trials) > 2 {
		trials = append(trials, all)
	}
	for i := 0; found && i < len(trials); i++ {
		r.Values = valuesOf(trials[i])
		if err := r.attempt(ctx, alone, add); err != nil {
			return err
		}
	}
	for _, sub := range chart.Dependencies() {
		if err := r.switchedCRDs(ctx, sub, add); err != nil {
			return err
		}
	}
	return nil
}
