package catalog

import (
	"fmt"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/utils"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/internal/yamllayout"
)

// A reach says how far a function goes to set a field.
type reach int

const (
	ifPresent reach = iota // The field is set if it is there.
	create                 // The field and its parents are made.
	knownKeys              // Only the keys that a map has are set.
)

// A fieldSpec is kustomize's way to name a field. An empty group, version or kind matches any.
type fieldSpec struct {
	group, version, kind string
	// steps pass through lists. One that ends in [] is a list, and is never made.
	steps []string
	reach reach
	// within, if set, leads to an object that is never made.
	within []string
}

// A fieldTable has the fields of built-in kinds, by kind.
type fieldTable map[string][]fieldSpec

func splitPath(path string) []string { return utils.PathSplitter(path, "/") }

func (t fieldTable) add(kind string, r reach, paths ...string) {
	for _, path := range paths {
		t[kind] = append(t[kind], fieldSpec{steps: splitPath(path), reach: r})
	}
}

// of leaves out a custom kind that shares its name with a built-in one, such as Knative's Service.
func (t fieldTable) of(o *object) []fieldSpec {
	if o.custom {
		return nil
	}
	return t[o.Kind]
}

// podTemplates has the path of each workload's pod template.
var podTemplates = map[string]string{
	"CronJob": "spec/jobTemplate/spec/template", "DaemonSet": "spec/template", "Deployment": "spec/template", "Job": "spec/template",
	"ReplicaSet": "spec/template", "ReplicationController": "spec/template", "StatefulSet": "spec/template",
}

// An edit changes one field. The node is null if the field has just been made.
type edit func(n *yaml.Node, r reach) error

// apply edits the fields of o that the specs name.
func (o *object) apply(do edit, lists ...[]fieldSpec) error {
	fits := func(want, have string) bool { return want == "" || want == have }
	for _, specs := range lists {
		for _, s := range specs {
			if !fits(s.kind, o.Kind) || !fits(s.group, o.Group) || !fits(s.version, o.version) || yamllayout.IsNull(yamllayout.Get(o.node, s.within...)) {
				continue
			}
			if err := s.visit(o.node, s.steps, do); err != nil {
				return fmt.Errorf("%s: %s: %w", o, strings.Join(s.steps, "."), err)
			}
		}
	}
	return nil
}

func (s fieldSpec) visit(n *yaml.Node, steps []string, do edit) error {
	switch {
	case yamllayout.IsNull(n) && (n == nil || s.reach != create):
		return nil
	case len(steps) == 0:
		return do(n, s.reach)
	case n.Kind == yaml.SequenceNode:
		for _, item := range n.Content {
			if err := s.visit(item, steps, do); err != nil {
				return err
			}
		}
		return nil
	case n.Kind != yaml.MappingNode && !yamllayout.IsNull(n):
		return fmt.Errorf("what holds %s must be an object", steps[0])
	}
	key, isList := strings.CutSuffix(steps[0], "[]")
	next := yamllayout.Get(n, key)
	if yamllayout.IsNull(next) {
		// Nothing is made on the way to a list that is not there.
		if s.reach != create || isList || strings.Contains(strings.Join(steps, "/"), "[]") {
			return nil
		}
		next = yamllayout.Ensure(n, key)
	}
	return s.visit(next, steps[1:], do)
}
