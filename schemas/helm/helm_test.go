package helm_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/schemas/helm"
)

func TestDescriptions(t *testing.T) {
	cases := map[string]struct{ values, want string }{
		"Above":     {"# One.\n# Two.\na:\n", "One.\nTwo."},
		"OnlyCR":    {"b:\r# One.\r# Two.\ra:\r", "One.\nTwo."},
		"BOM":       {"\ufeff# One.\r\na:\r\n", "One."},
		"UTF16":     {"\xff\xfe#\x00O\x00\n\x00a\x00:\x00", "O"},
		"Detached":  {"# One.\n\na:\n", ""},
		"After":     {"a: \"#\" # One.\n", "One.\n\nThe chart's default is `\"#\"`."},
		"HelmDocs":  {"# Heading\n# -- One.\n# @default -- none\na:\n", "One."},
		"NamedPath": {"# a -- One.\nb:\na:\n", "One."},
		"Bitnami":   {"## @param a [array] One.\n## @param b Two.\n##\nb:\na:\n", "One."},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			s, _ := helm.Load(helm.Chart{Values: helm.File{Name: "values.yaml", Data: []byte(c.values)}})
			if diff := cmp.Diff(c.want, s.Property("a").Description); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestOpenObjects(t *testing.T) {
	cases := map[string]bool{
		`{{ .Values.a.b }}`:                                    false,
		`{{ if not .Values.a }}{{ end }}`:                      false,
		`{{ with .Values.a }}{{ .b }}{{ end }}`:                false,
		`{{ include "x" (dict "Values" .Values) }}`:            false,
		`{{ with .Values.a }}{{ . | toYaml }}{{ end }}`:        true,
		`{{ range $k, $v := .Values.a }}{{ end }}`:             true,
		`{{ $a := .Values.a }}{{ include "x" $a }}`:            true,
		`{{ index .Values.a .Release.Name }}`:                  true,
		`{{ toYaml .Values }}`:                                 true,
		`{{ toYaml .context.Values.a }}`:                       true,
		`{{ $v := 1 }}{{ if 1 }}{{ $v = .Values.a }}{{ end }}`: true,
		`{{ .Values.a`: true,
	}
	for template, want := range cases {
		s, _ := helm.Load(helm.Chart{
			Values:    helm.File{Name: "values.yaml", Data: []byte("a: {b: 1}")},
			Templates: []helm.File{{Name: "t", Data: []byte(template)}},
		})
		if got := s.Property("a").PreserveUnknownFields; got != want {
			t.Errorf("%s: open is %v, want %v", template, got, want)
		}
	}
}

func TestSubcharts(t *testing.T) {
	s, _ := helm.Load(helm.Chart{
		Values:    helm.File{Name: "values.yaml", Data: []byte("db: {auth: {user: a}}\nextras: {a: 1}")},
		Subcharts: []string{"db", "cache"}, Conditions: []string{"extras.db"},
	})
	if !s.Property("db").Property("auth").PreserveUnknownFields {
		t.Error("a subchart's values are closed")
	}
	if s.Property("cache") == nil || s.Property("tags") == nil || s.Property("global") == nil || s.Property("extras").Property("db") == nil {
		t.Errorf("a key for subcharts is missing from %v", s.Properties)
	}
}
