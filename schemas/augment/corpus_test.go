package augment_test

import (
	"strings"
	"testing"

	"github.com/weft/weft/internal/testenv"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/augment"
	"github.com/weft/weft/schemas/source"
)

func corpus(t *testing.T, project string) augment.KindList {
	t.Helper()
	loaded, err := source.Load(t.Context(), []string{testenv.Shared(t, "corpus", "crds", project)}, source.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return loaded.Kinds
}

// TestCorpusReferences counts references by their look alone, and asks how many
// of them get a target. Most targets' own CRDs are not in the corpus. The table
// of Config Connector's field names was written with its CRDs here in view, so
// other services will get a lower share.
func TestCorpusReferences(t *testing.T) {
	tests := map[string]struct {
		isReference func(path string, s *schemas.Schema) bool
		group       string
		percent     int
	}{
		"provider-upjet-aws": {
			isReference: func(path string, s *schemas.Schema) bool {
				path = strings.TrimSuffix(path, "[]")
				named := strings.HasSuffix(path, "Ref") || strings.HasSuffix(path, "Refs")
				return s.Property("matchControllerRef") != nil || named && s.Property("name") != nil && !strings.Contains(path[strings.LastIndex(path, "."):], "Secret")
			},
			group: ".upbound.io", percent: 100,
		},
		"config-connector": {
			isReference: func(_ string, s *schemas.Schema) bool {
				return s.Property("name") != nil && s.Property("external") != nil
			},
			group: ".cnrm.cloud.google.com", percent: 90,
		},
	}
	for project, tc := range tests {
		t.Run(project, func(t *testing.T) {
			kinds := corpus(t, project)
			set := augment.New(nil, kinds)
			var all, fixed, byField int
			for _, kind := range kinds {
				set.Root(kind).Property("spec").Each(func(f *augment.Field) {
					ref := f.Marks.Reference
					if strings.HasSuffix(f.Path(), ".external") && ref != nil {
						t.Errorf("%s: %s is a reference", kind, f.Path())
					}
					if !tc.isReference(f.Path(), f.Schema) {
						return
					}
					all++
					switch {
					case ref == nil:
						t.Logf("%s: %s has no target", kind, f.Path())
					case ref.KindField != "":
						byField++
					case len(ref.Targets) == 1 && strings.HasSuffix(ref.Targets[0].Group, tc.group):
						fixed++
					default:
						t.Errorf("%s: %s %s", kind, f.Path(), ref)
					}
				})
			}
			t.Logf("%d of %d references resolve: %d to a fixed kind, %d by a kind field", fixed+byField, all, fixed, byField)
			if all == 0 || (fixed+byField)*100 < all*tc.percent {
				t.Errorf("want at least %d%%", tc.percent)
			}
		})
	}
}

func TestCorpusMarks(t *testing.T) {
	tests := map[string][]struct{ kind, path, want string }{
		"gateway-api": {
			{"HTTPRoute", "spec.rules[].backendRefs[]", "refers to the kind in `kind`, by default Service (inferred)"},
			{"Gateway", "spec.listeners[].tls.certificateRefs[]", "refers to the kind in `kind`, by default Secret (inferred)"},
			{"ReferenceGrant", "spec.to[]", "refers to the kind in `kind` (shipped: gateway-api)"},
		},
		"cert-manager": {
			{"Certificate", "spec.issuerRef", "refers to the kind in `kind`, by default Issuer.cert-manager.io (shipped: cert-manager)"},
			{"Issuer", "spec.acme.privateKeySecretRef", "refers to Secret (inferred)"},
		},
		"prometheus-operator": {
			{"Prometheus", "spec.containers", "merges by name (inferred, shipped: kubernetes)"},
			{"Prometheus", "spec.volumes[].secret.secretName", "refers to Secret (inferred, shipped: kubernetes)"},
			{"ServiceMonitor", "spec.selector.matchLabels", "selector of Service (shipped: prometheus)"},
			{"Prometheus", "spec.ruleSelector.matchLabels", "selector (inferred)"},
		},
		"argo-cd": {{"Application", "spec.source.kustomize.patches[].target", ""}},
	}
	for project, cases := range tests {
		t.Run(project, func(t *testing.T) {
			kinds := corpus(t, project)
			set := augment.New(nil, kinds)
			for _, tc := range cases {
				var f *augment.Field
				for _, kind := range kinds {
					if kind.Name == tc.kind {
						f = at(set.Root(kind), tc.path)
					}
				}
				if f == nil {
					t.Errorf("%s has no %s", tc.kind, tc.path)
				} else if got := f.Marks.String(); got != tc.want {
					t.Errorf("%s %s: got %q, want %q", tc.kind, tc.path, got, tc.want)
				}
			}
			if project == "cert-manager" {
				if err := set.CheckShipped(project).Err(); err != nil {
					t.Error(err)
				}
			}
		})
	}
}
