package pipeline

import (
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/yamllayout"
)

// save returns the Kptfile of a result's folder, whose content is data, with a call as a step of its list
// "mutators" or "validators". It updates the step that has the same function, and says whether there was one.
func (r *Renderer) save(res *Result, data []byte, list string, call Call) (saved []byte, updated bool, err error) {
	shown, f := filepath.Join(res.tree.Dir, kptfile.Name), call.Function
	if f.ConfigPath != "" {
		var inside bool
		if f.ConfigPath, inside = res.nameOf(f.ConfigPath); !inside || res.tree.Streams[f.ConfigPath] == nil || res.tree.Files.Owner(f.ConfigPath) != "." {
			return nil, false, fmt.Errorf("%s cannot refer to %s: a config must be a YAML or JSON file of the package itself that is not ignored", shown, call.ConfigPath)
		}
	}
	if f.Image != "" && f.Image != contextImage {
		f.Image = r.prefixed(f.Image)
	}
	k, err := kptfile.Parse(shown, data)
	if err != nil {
		return nil, false, err
	}
	at, err := r.stepFor(&f, map[string][]*kptfile.Function{"mutators": k.Pipeline.Mutators, "validators": k.Pipeline.Validators}[list])
	if err != nil {
		return nil, false, fmt.Errorf("%s: pipeline.%s: %w", shown, list, err)
	}
	saved, err = krm.Edit(shown, data, func(root *yaml.Node) error {
		steps := yamllayout.EnsureList(root, "pipeline", list)
		if len(steps.Content) == 0 {
			steps.Style = 0
		}
		if updated = at >= 0; !updated {
			at, steps.Content = len(steps.Content), append(steps.Content, &yaml.Node{Kind: yaml.MappingNode})
		}
		return rewrite(steps.Content[at], &f)
	})
	if err == nil {
		_, err = kptfile.Parse(shown, saved) // The step's expressions may not fit its new config.
	}
	return saved, updated, err
}

// stepFor returns the index of the step that f stands for, or -1. Of several with its function, the selectors choose.
func (r *Renderer) stepFor(f *kptfile.Function, steps []*kptfile.Function) (int, error) {
	var same []int
	for i, s := range steps {
		if s.Exec == f.Exec && (f.Exec != "" || r.fullName(s.Image, s.Tag) == r.fullName(f.Image, f.Tag)) {
			same = append(same, i)
		}
	}
	if len(same) > 1 {
		same = slices.DeleteFunc(same, func(i int) bool {
			return !reflect.DeepEqual(steps[i].Selectors, f.Selectors) || !reflect.DeepEqual(steps[i].Exclude, f.Exclude)
		})
	}
	if len(same) > 1 {
		return 0, errors.New("several steps have this function and these selectors; edit the one that you mean")
	}
	return append(same, -1)[0], nil
}

// rewrite gives a step the function, config and selectors of f. Its name, its
// expressions and the comments of the fields that stay are kept.
func rewrite(step *yaml.Node, f *kptfile.Function) error {
	fields, err := yamllayout.NodeOf(kptfile.Function{
		Image: f.Image, Exec: f.Exec, Tag: f.Tag, ConfigPath: f.ConfigPath, ConfigMap: f.ConfigMap, Selectors: f.Selectors, Exclude: f.Exclude,
	})
	if err != nil {
		return err
	}
	yamllayout.DeleteFunc(step, func(key string) bool {
		return yamllayout.Get(fields, key) == nil && slices.Contains([]string{"tag", "configPath", "configMap", "selectors", "exclude"}, key)
	})
	overlay(step, fields)
	return nil
}

func overlay(n, fields *yaml.Node) {
	for pair := range slices.Chunk(fields.Content, 2) {
		switch old, value := yamllayout.Get(n, pair[0].Value), pair[1]; {
		case old != nil && old.Kind == yaml.MappingNode && value.Kind == yaml.MappingNode:
			yamllayout.DeleteFunc(old, func(key string) bool { return yamllayout.Get(value, key) == nil })
			overlay(old, value)
		case old != nil && old.Kind == yaml.ScalarNode && value.Kind == yaml.ScalarNode:
			if old.Value != value.Value {
				old.Value, old.Tag, old.Style = value.Value, value.Tag, value.Style
			}
		default:
			yamllayout.Set(n, pair[0].Value, value)
		}
	}
}
