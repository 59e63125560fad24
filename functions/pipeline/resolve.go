package pipeline

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/internal/bookkeeping"
	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/yamllayout"
)

// Resolved returns the package as it was before the render, with the values of
// its expressions in their place and without the steps that were skipped. Stock
// kpt can render that.
func (res *Result) Resolved() (kptfile.Files, error) {
	files := maps.Clone(res.tree.Files)
	for _, p := range res.packages {
		if !slices.ContainsFunc(p.Kptfile.Functions(), func(f *kptfile.Function) bool { return !f.IsZero() }) {
			continue
		}
		name := path.Join(p.Path, kptfile.Name)
		root := res.tree.Streams[name].Items()[0]
		yamllayout.DeleteAnnotations(root.YNode(), func(key string) bool { return strings.HasPrefix(key, kptfile.ExpressionsPrefix) })
		for key, functions := range map[string][]*kptfile.Function{"mutators": p.Kptfile.Pipeline.Mutators, "validators": p.Kptfile.Pipeline.Validators} {
			if len(functions) == 0 {
				continue
			}
			list := yamllayout.Get(root.YNode(), "pipeline", key)
			var kept []*yaml.Node
			for i, f := range functions {
				if st := res.plan[f]; !st.skipped {
					kept = append(kept, list.Content[i])
					if err := res.resolve(files, p, st, list.Content[i]); err != nil {
						return nil, fmt.Errorf("%s: %s: %w", f.Pos, f.Field, err)
					}
				}
			}
			list.Content = kept
		}
		var err error
		if files[name], err = res.write(name, []krm.Placed{{Item: root}}); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// resolve rewrites one function of a Kptfile, and the file of its config.
func (res *Result) resolve(files kptfile.Files, p *kptfile.Package, st *step, function *yaml.Node) (err error) {
	yamllayout.Delete(function, "when", "condition", "configMapExprs", "configExprs")
	if st.ConfigPath == "" || len(st.settings) == 0 {
		for _, s := range st.settings {
			yamllayout.Set(yamllayout.Ensure(function, "configMap"), s.path[1].key, s.value)
		}
		return nil
	}
	name := path.Join(p.Path, st.ConfigPath)
	stream := res.tree.Streams[name]
	if stream == nil || stream.Len() != 1 {
		return fmt.Errorf("cannot resolve %s, which an earlier step makes", st.ConfigPath)
	}
	config := stream.Items()[0]
	if err := st.apply(config); err != nil {
		return err
	}
	shares := func(f *kptfile.Function) bool { return f != st.Function && path.Join(p.Path, f.ConfigPath) == name }
	if slices.ContainsFunc(p.Kptfile.Functions(), shares) {
		// The other steps must not see these values, so this one gets a copy.
		suffix := "-" + strings.NewReplacer("pipeline.", "", "[", "-", "]", "").Replace(st.Field)
		own := strings.TrimSuffix(st.ConfigPath, path.Ext(name)) + suffix + path.Ext(name)
		if name = path.Join(p.Path, own); files[name] != nil {
			return fmt.Errorf("cannot copy the config to %s, which exists", own)
		}
		yamllayout.Put(function, own, "configPath")
		yamllayout.Put(config.YNode(), config.GetName()+suffix, "metadata", "name")
		setNotes(config, bookkeeping.LocalConfig, "true")
	}
	files[name], err = res.write(name, []krm.Placed{{Item: config}})
	return err
}
