package check_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/testenv"
)

func glob(t *testing.T, elem ...string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(elem...))
	if err != nil || len(paths) == 0 {
		t.Fatalf("nothing matches %v: %v", elem, err)
	}
	return paths
}

func TestCases(t *testing.T) {
	for _, definition := range glob(t, testenv.Shared(t, "cases"), "*", "[cx]rd.yaml") {
		dir := filepath.Dir(definition)
		t.Run(filepath.Base(dir), func(t *testing.T) {
			out := run(t, files(t, dir))
			if out.Summary.Valid < 2 || out.Summary.Invalid == 0 {
				t.Errorf("got %s, want objects of both sorts", out.Summary)
			}
			for _, o := range out.Objects {
				want := strings.TrimSuffix(filepath.Base(o.File), ".yaml")
				if o.File == definition {
					want = "valid"
				}
				// A bundle holds built-in kinds beside its definitions.
				if o.Status != want && (o.File != definition || o.Status != "unchecked") {
					t.Errorf("want %s: %+v", want, o)
				}
			}
		})
	}
}

// misfits gives a faulty field of each published example that is invalid, other
// than for its name.
var misfits = map[string]string{
	"operator-manual_applicationset.yaml":                                            "spec.generators[0].list.template.spec.source.revision",
	"website_tutorials_certificate-defaults_cert-test-minimal.yaml":                  "spec.issuerRef",
	"website_tutorials_venafi_venafi-2.yaml":                                         "spec.venafi.tpp.caBundle", // A placeholder.
	"apiextensions_composition_legacy-propagate-field-removals_setup_functions.yaml": "metadata.name",            // Given twice.
	"user-guides_scrapeclass_scrapeclass-example-servicemonitor.yaml":                "spec.selector",
	"ec2_cluster_v1beta1_eipassociation.yaml":                                        "spec.forProvider.vpc",
	"ec2_cluster_v1beta1_launchtemplate_encrypted.yaml":                              "spec.forProvider.elasticGpuSpecifications",
	"ec2_cluster_v1beta2_launchtemplate_encrypted.yaml":                              "spec.forProvider.elasticGpuSpecifications",
	"ec2_cluster_v1beta1_vpcipamscope.yaml":                                          "spec.forProvider.ipamIdSelector.mathLabels",
	"ec2_cluster_v1beta1_vpcpeeringconnectionoptions.yaml":                           "spec.forProvider.requester[0].allowClassicLinkToRemoteVpc",
	"ec2_cluster_v1beta2_vpcpeeringconnectionoptions.yaml":                           "spec.forProvider.requester.allowClassicLinkToRemoteVpc",
	"iam_cluster_v1beta1_signingcertificate.yaml":                                    "spec.forProvider.username",
	"rds_cluster_v1beta1_proxyendpoint.yaml":                                         "spec.forProvider.dbProxyEndpointName",
	"example-eks-claim.yaml":                                                         "spec.parameters.version",
	// Only Crossplane 1 adds this field.
	"example-dynamodb-on-demand-composite.yaml": "spec.publishConnectionDetailsTo",
	"example-dynamodb-on-demand-partition.yaml": "spec.publishConnectionDetailsTo",
}

// Many examples have a placeholder in their name.
var badName = regexp.MustCompile(`[^-.a-z0-9]`)

func TestPublishedExamples(t *testing.T) {
	corpus := testenv.Shared(t, "corpus")
	out := run(t, files(t, filepath.Join(corpus, "examples"), filepath.Join(corpus, "xrds"), filepath.Join(corpus, "crds")))
	found := make(map[string]bool)
	for _, o := range out.Objects {
		file := filepath.Base(o.File)
		if slices.ContainsFunc(o.Findings, func(f finding) bool { return f.Severity == "error" && f.Field == misfits[file] }) {
			found[file] = true
		} else if o.Status != "unchecked" && (o.Status == "invalid") != badName.MatchString(o.Name) {
			t.Errorf("wrong verdict: %+v", o)
		}
	}
	for file, field := range misfits {
		if !found[file] {
			t.Errorf("%s: no error at %s", file, field)
		}
	}
	if out.Summary.Valid < 10*out.Summary.Unchecked {
		t.Errorf("too few objects have a schema: %s", out.Summary)
	}
	t.Log(out.Summary)
}

func TestPublishedCounterexamples(t *testing.T) {
	dir := testenv.Shared(t, "corpus", "invalid", "gateway-api")
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	out := run(t, files(t, dir), testenv.Shared(t, "corpus", "crds", "gateway-api"))
	if out.Summary.Invalid < len(entries) || out.Summary.Invalid != len(out.Objects) {
		t.Errorf("got %s, want all of %d files invalid", out.Summary, len(entries))
	}
}
