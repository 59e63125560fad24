package builtin_test

import (
	"strings"
	"testing"

	"github.com/weft/weft/schemas/archive"
	"github.com/weft/weft/schemas/builtin"
)

func TestParseVersion(t *testing.T) {
	for text, want := range map[string]builtin.Version{
		"1.36":            {Text: "1.36.0", Minor: "1.36", Nearest: "1.36"},
		"v1.31.2":         {Text: "v1.31.2", Minor: "1.31", Nearest: "1.31"},
		"1.33+":           {Text: "1.33+", Minor: "1.33", Nearest: "1.33"},
		"v1.35.1+k3s1":    {Text: "v1.35.1+k3s1", Minor: "1.35", Nearest: "1.35"},
		"1.100.0-gke.120": {Text: "1.100.0-gke.120", Minor: "1.100", Nearest: builtin.Newest, Newer: true},
		"1.4":             {Text: "1.4.0", Minor: "1.4", Nearest: "1.31", Older: true},
		"":                {}, "1": {}, "2.0": {}, "1.036": {}, "1.36.": {}, "1.36.x": {}, "1.36\n": {},
	} {
		if got, err := builtin.ParseVersion(text); got != want || (err == nil) != (want.Text != "") {
			t.Errorf("%q: got %+v and the error %v, want %+v", text, got, err, want)
		}
	}
}

func TestAdvice(t *testing.T) {
	for _, c := range []struct{ version, apiVersion, kind, want string }{
		{"1.35", "admissionregistration.k8s.io/v1", "MutatingAdmissionPolicy", "it is served by 1.36, 1.37"},
		{"1.36", "storagemigration.k8s.io/v1beta1", "StorageVersionMigration", "it is served as storagemigration.k8s.io/v1 from 1.37"},
		{"1.37", "apps/v2", "Deployment", "use apps/v1"},
		// A newer cluster may have added a version, but has brought none back.
		{"1.39", "apps/v2", "Deployment", ""},
		{"1.39", "autoscaling/v3alpha1", "HorizontalPodAutoscaler", ""},
		{"1.39", "autoscaling/v2beta2", "HorizontalPodAutoscaler", "use autoscaling/v2"},
		{"1.39", "policy/v1beta1", "PodSecurityPolicy", "removed in 1.25"},
		// An older one may still have a version, but lacks what came later.
		{"1.24", "policy/v1beta1", "PodDisruptionBudget", ""},
		{"1.24", "networking.k8s.io/v1", "ServiceCIDR", "Kubernetes 1.24 does not serve"},
	} {
		v, _ := builtin.ParseVersion(c.version)
		if got := builtin.Advice(v, archive.ID{APIVersion: c.apiVersion, Kind: c.kind}); !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
