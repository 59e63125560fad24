package catalog

import (
	"bytes"
	"cmp"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/testenv"
	"github.com/weft/weft/internal/yamllayout"
	"github.com/weft/weft/schemas/registry"
)

// A mention is a string that resolves to another object, as judged by the
// spelling of fields and with no help from schemas or augments.
type mention struct {
	from, to *yaml.RNode
	path     string
	value    *yaml.Node
}

var (
	mentionPath = regexp.MustCompile(`(?i)(refs?|reference)\.name$|(secret|class|serviceaccount|service)name$`)
	// A field such as secretName spells its kind.
	spelledKind = regexp.MustCompile(`(?i)(secret|serviceaccount|service|gatewayclass|ingressclass)name$|(secret|serviceaccount|providerconfig)(key|to)?ref\.name$`)
)

func mentions(items []*yaml.RNode) []mention {
	byName := map[string][]*yaml.RNode{}
	for _, item := range items {
		byName[item.GetName()] = append(byName[item.GetName()], item)
	}
	var found []mention
	var walk func(from *yaml.RNode, n, holder *yaml.Node, path string)
	walk = func(from *yaml.RNode, n, holder *yaml.Node, path string) {
		for i, c := range n.Content {
			if n.Kind == yaml.SequenceNode {
				walk(from, c, holder, path)
			} else if i%2 == 1 {
				walk(from, c, n, path+"."+n.Content[i-1].Value)
			}
		}
		if n.Value == "" || !mentionPath.MatchString(path) {
			return
		}
		kind := yamllayout.Text(holder, "kind")
		if m := spelledKind.FindStringSubmatch(path); m != nil {
			kind = m[1] + m[2]
		}
		namespace := cmp.Or(yamllayout.Text(holder, "namespace"), from.GetNamespace(), "default")
		for _, to := range byName[n.Value] {
			// A sample gives one name to dependencies of many kinds.
			if field := yamllayout.Text(to.YNode(), "madeFor"); field != "" && !strings.HasSuffix(path, "."+field+".name") {
				continue
			}
			near := strings.HasPrefix(from.GetKind(), "Cluster") && yamllayout.Text(holder, "namespace") == "" ||
				cmp.Or(to.GetNamespace(), "default") == namespace ||
				to.GetNamespace() == "" && (strings.HasPrefix(to.GetKind(), "Cluster") || strings.HasSuffix(to.GetKind(), "Class"))
			if to != from && near && to.GetKind() != "Namespace" && (kind == "" || strings.EqualFold(kind, to.GetKind())) {
				found = append(found, mention{from, to, path[1:], n})
				return
			}
		}
	}
	for _, item := range items {
		walk(item, item.YNode(), nil, "")
	}
	return found
}

// dependencies returns the objects that Config Connector's samples name but the
// corpus leaves out, for the fields whose kind is plain from their name.
func dependencies(n *yaml.Node) []*yaml.RNode {
	kinds := map[string]string{
		"networkRef": "ComputeNetwork", "subnetworkRef": "ComputeSubnetwork", "healthCheckRef": "ComputeHealthCheck",
		"backendServiceRef": "ComputeBackendService", "backendBucketRef": "ComputeBackendBucket", "instanceGroupRef": "ComputeInstanceGroup",
	}
	var made []*yaml.RNode
	for i, c := range n.Content {
		made = append(made, dependencies(c)...)
		if name := yamllayout.Text(c, "name"); name != "" && i%2 == 1 && kinds[n.Content[i-1].Value] != "" {
			made = append(made, yaml.MustParse("{apiVersion: compute.cnrm.cloud.google.com/v1beta1, kind: "+kinds[n.Content[i-1].Value]+", madeFor: "+n.Content[i-1].Value+", metadata: {name: "+name+"}}"))
		}
	}
	return made
}

func TestCorpusReferencesSurviveAPrefix(t *testing.T) {
	for _, project := range []string{"config-connector", "provider-upjet-aws", "gateway-api", "cert-manager"} {
		t.Run(project, func(t *testing.T) {
			files, err := filepath.Glob(filepath.Join(testenv.Shared(t, "corpus", "examples", project), "*.yaml"))
			if err != nil {
				t.Fatal(err)
			}
			list := &krm.List{Config: yaml.MustParse("{kind: ConfigMap, data: {prepend: zz-}}"), Log: io.Discard}
			for _, file := range files {
				data, err := os.ReadFile(file)
				if err != nil {
					t.Fatal(err)
				}
				items, err := (&kio.ByteReader{Reader: bytes.NewReader(data), OmitReaderAnnotations: true}).Read()
				if err != nil {
					t.Fatalf("%s: %v", file, err)
				}
				list.Items = append(list.Items, items...)
			}
			if project == "config-connector" {
				for _, item := range slices.Clone(list.Items) {
					list.Items = append(list.Items, dependencies(item.YNode())...)
				}
			}
			before := mentions(list.Items)
			env := Env{Registry: Registries(registry.Options{Sources: []string{testenv.Shared(t, "corpus", "crds", project)}})}
			if err := ensureNameSubstring(env, "")(t.Context(), list); err != nil {
				t.Fatal(err)
			}
			dangling := slices.DeleteFunc(slices.Clone(before), func(m mention) bool { return m.value.Value == m.to.GetName() })
			for _, m := range dangling {
				t.Errorf("%s %s: %s is still %q, but %s is now %q", m.from.GetKind(), m.from.GetName(), m.path, m.value.Value, m.to.GetKind(), m.to.GetName())
			}
			if len(before) == 0 {
				t.Error("found no references to check")
			}
			t.Logf("%d objects, %d references resolved before, %d dangle, %d results", len(list.Items), len(before), len(dangling), len(list.Results))
		})
	}
}
