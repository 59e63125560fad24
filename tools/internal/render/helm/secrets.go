package helm

import (
	"bytes"
	"io"
	"log"
	"regexp"
	"strings"
	"sync"

	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/weft/weft/internal/conceal"
	"github.com/weft/weft/internal/lazy"
)

// secretsIn returns the values that an error must not quote. A chart that has failed does not tell which
// of them reach a Secret, so they are those named as credentials are, all under a name such as secrets,
// and those that the template of a Secret names.
func secretsIn(chart *chartv2.Chart, values map[string]any) *conceal.Set {
	secrets := &conceal.Set{}
	secrets.AddValue(values)
	var add func(v any, secret bool)
	add = func(v any, secret bool) {
		switch v := v.(type) {
		case map[string]any:
			for key, inner := range v {
				key = strings.TrimSuffix(strings.ToLower(key), "s")
				holds := strings.HasSuffix(key, "secret") || strings.HasSuffix(key, "credential") || strings.HasPrefix(key, "secret")
				add(inner, (secret || holds) && !strings.HasSuffix(key, "name") && !strings.Contains(key, "existing"))
			}
		case []any:
			for _, item := range v {
				add(item, secret)
			}
		case string:
			if secret {
				secrets.Add(v)
			}
		}
	}
	add(values, false)
	add(usedInSecrets(chart, values), true)
	return secrets
}

var (
	secretData = lazy.Regexp(`(?ms)^kind: "?Secret\b.*?^(?:data|stringData):(.*?)(?:^---|\z)`)
	valuePath  = lazy.Regexp(`\.Values\.([\w.]+)`)
)

// usedInSecrets returns the values that the templates of a chart, and of its subcharts, name in a Secret's data.
func usedInSecrets(chart *chartv2.Chart, values map[string]any) (used []any) {
	for _, file := range chart.Templates {
		if !bytes.Contains(file.Data, []byte("Secret")) {
			continue
		}
		for _, data := range secretData().FindAllSubmatch(file.Data, -1) {
			for _, path := range valuePath().FindAllSubmatch(data[1], -1) {
				value, _, _ := unstructured.NestedFieldNoCopy(values, strings.Split(string(path[1]), ".")...) // What is not given is nil.
				used = append(used, value)
			}
		}
	}
	for _, sub := range chart.Dependencies() {
		own, _ := values[sub.Name()].(map[string]any)
		used = append(used, usedInSecrets(sub, own)...)
	}
	return used
}

// concealWarnings takes the value out of what Helm says, to the standard logger, of one that it cannot merge.
var concealWarnings = sync.OnceFunc(func() {
	log.SetOutput(warningFilter{log.Writer(), regexp.MustCompile(`(?s)(with non table for \S+|Ignoring non-table value) \(.*\)`)})
})

type warningFilter struct {
	to    io.Writer
	value *regexp.Regexp
}

func (w warningFilter) Write(message []byte) (int, error) {
	_, err := w.to.Write(w.value.ReplaceAll(message, []byte("$1")))
	return len(message), err
}
