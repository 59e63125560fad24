package variants

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/schemas"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/yamllayout"
)

const (
	ownerNote    = "variants.weft.dev/owner"
	folderNote   = "variants.weft.dev/folder"
	deletionNote = "variants.weft.dev/deletion-policy"

	injectionNote   = "kpt.dev/config-injection"
	injectedNote    = "kpt.dev/injected-resource"
	injectionPrefix = "config.injection."
)

// An editor makes the edits of one variant, whose own variables are resolved.
type editor struct {
	*Variant
	in       *Input
	settings Settings
	// dir is the variant's folder.
	dir string
}

// A point is a resource that asks for injection.
type point struct {
	diag.Object
	required bool
	from     *object
}

// edit returns a copy of files with the variant's edits, and the gates that are
// not met. Making them again changes nothing.
func (e editor) edit(files kptfile.Files) (_ kptfile.Files, unmet []finding, _ error) {
	files = maps.Clone(files)
	if err := e.editContext(files); err != nil {
		return nil, nil, err
	}
	points, err := e.inject(files)
	if err != nil {
		return nil, nil, err
	}
	err = rewrite(files, kptfile.Name, func(k *yaml.Node) error {
		yamllayout.Put(k, path.Base(e.folder()), "metadata", "name")
		putAll(k, e.settings.Labels, "metadata", "labels")
		putAll(k, e.settings.Annotations, "metadata", "annotations")
		putAll(k, map[string]string{ownerNote: e.owner(), folderNote: e.folder(), deletionNote: cmp.Or(e.settings.DeletionPolicy, "delete")}, "metadata", "annotations")
		err := errors.Join(e.editFunctions(k, "mutators", e.settings.Pipeline.Mutators), e.editFunctions(k, "validators", e.settings.Pipeline.Validators))
		for _, name := range recordPoints(k, points) {
			unmet = append(unmet, e.gate(name, points[name]))
		}
		return err
	})
	return files, unmet, err
}

func (e editor) editContext(files kptfile.Files) error {
	c, found := e.settings.PackageContext, false
	for _, key := range []string{"name", "package-path"} {
		if _, given := c.Data[key]; given || slices.Contains(c.RemoveKeys, key) {
			return e.from.errorf("packageContext cannot set or remove the key %q", key)
		}
	}
	if files[kptfile.ContextFile] != nil {
		err := rewrite(files, kptfile.ContextFile, func(n *yaml.Node) error {
			// A step may have added to its name.
			if yamllayout.Text(n, "kind") != "ConfigMap" || !strings.Contains(yamllayout.Text(n, "metadata", "name"), kptfile.ContextName) || yamllayout.Get(n, "data") == nil {
				return nil
			}
			found = true
			yamllayout.Put(n, path.Base(e.folder()), "data", "name")
			putAll(n, c.Data, "data")
			yamllayout.Delete(yamllayout.Get(n, "data"), c.RemoveKeys...)
			return nil
		})
		if err != nil {
			return err
		}
	}
	if !found && len(c.Data)+len(c.RemoveKeys) > 0 {
		return e.from.errorf("packageContext needs the ConfigMap kptfile.kpt.dev, with data, in the package's %s", kptfile.ContextFile)
	}
	return nil
}

// owns reports whether a function is named PackageVariant.VARIANT.NAME.INDEX. The variant's name may have dots.
func (e editor) owns(f *yaml.Node) bool {
	rest, ok := strings.CutPrefix(yamllayout.Text(f, "name"), "PackageVariant."+e.Metadata.Name+".")
	_, index, _ := strings.Cut(rest, ".")
	_, err := strconv.Atoi(index)
	return ok && err == nil
}

func (e editor) editFunctions(k *yaml.Node, key string, functions []function) error {
	var nodes []*yaml.Node
	for i, f := range functions {
		f.Name = fmt.Sprintf("PackageVariant.%s.%s.%d", e.Metadata.Name, f.Name, i)
		n, err := yamllayout.NodeOf(f)
		if err != nil {
			return err
		}
		nodes = append(nodes, n)
	}
	// Annotations that give expressions to a function by its position move with it.
	list, moved := yamllayout.EnsureList(k, "pipeline", key), map[string]string{}
	position := func(i int) string { return kptfile.ExpressionsPrefix + key + "." + strconv.Itoa(i) }
	for i, f := range list.Content {
		if !e.owns(f) {
			moved[position(i)] = position(len(nodes))
			nodes = append(nodes, f)
		}
	}
	for pair := range slices.Chunk(yamllayout.Get(k, "metadata", "annotations").Content, 2) {
		pair[0].Value = cmp.Or(moved[pair[0].Value], pair[0].Value)
	}
	list.Content = nodes
	yamllayout.Prune(k, "pipeline", key)
	return nil
}

// inject fills the injection points, and returns them by the type of their condition.
func (e editor) inject(files kptfile.Files) (map[string]point, error) {
	points := map[string]point{}
	fill := func(file string, n *yaml.Node) error {
		o, mode := yamllayout.Named(n), yamllayout.Get(n, "metadata", "annotations", injectionNote)
		at := place{pos: diag.Position{File: filepath.Join(e.dir, file), Line: mode.Line, Column: mode.Column}}
		if mode.Value != "required" && mode.Value != "optional" {
			return at.errorf("%s: %s must be required or optional, not %q", o, injectionNote, mode.Value)
		}
		condition := injectionPrefix + o.Kind + "." + o.Name
		if _, ok := points[condition]; ok {
			return at.errorf("two injection points are the %s %s", o.Kind, o.Name)
		}
		from := e.candidate(o)
		if points[condition] = (point{o, mode.Value == "required", from}); from == nil {
			return nil
		}
		field := from.injected()
		value := yamllayout.Get(from.node, field)
		if value == nil {
			return from.errorf("%s has no %s to inject", from.Object, field)
		}
		yamllayout.Set(n, field, yaml.CopyYNode(value))
		yamllayout.Put(n, from.Name, "metadata", "annotations", injectedNote)
		return nil
	}
	return points, eachPoint(files, fill)
}

// eachPoint lets change edit the resources that ask for injection.
func eachPoint(files kptfile.Files, change func(file string, n *yaml.Node) error) error {
	for _, name := range files.Names() {
		if !kptfile.IsResourceFile(name) || !bytes.Contains(files[name], []byte(injectionNote)) {
			continue
		}
		err := rewrite(files, name, func(n *yaml.Node) error {
			if yamllayout.Get(n, "metadata", "annotations", injectionNote) == nil {
				return nil
			}
			return change(name, n)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// injected names the field that an injection point takes from the object.
func (o *object) injected() string {
	if o.APIVersion == "v1" && o.Kind == "ConfigMap" {
		return "data"
	}
	return "spec"
}

// candidate returns the object that fills an injection point, or nil.
func (e editor) candidate(point diag.Object) *object {
	for _, i := range e.Spec.Injectors {
		if o := e.in.find(point.APIVersion, point.Kind, e.Metadata.Namespace, i.Name); o != nil && i.allows(point.APIVersion, point.Kind) {
			return o
		}
	}
	return nil
}

func (i injector) allows(apiVersion, kind string) bool {
	_, version := path.Split(apiVersion)
	is := func(want *string, got string) bool { return want == nil || *want == got }
	return is(i.Group, schemas.Group(apiVersion)) && is(i.Version, version) && is(i.Kind, kind)
}

// recordPoints replaces the Kptfile's conditions and gates of injection, and returns the gates that are not met.
func recordPoints(k *yaml.Node, points map[string]point) (unmet []string) {
	var conditions, gates []*yaml.Node
	for _, name := range slices.Sorted(maps.Keys(points)) {
		p, c := points[name], &yaml.Node{Kind: yaml.MappingNode}
		status, reason, message := "False", "NoResourceSelected", "no injector names an object of this kind"
		if p.from != nil {
			status, reason, message = "True", "ConfigInjected", "injected "+p.from.Name
		}
		yamllayout.Put(c, name, "type")
		yamllayout.Put(c, status, "status")
		yamllayout.Put(c, reason, "reason")
		yamllayout.Put(c, message, "message")
		conditions = append(conditions, c)
		if p.required {
			gates = append(gates, &yaml.Node{Kind: yaml.MappingNode})
			yamllayout.Put(gates[len(gates)-1], name, "conditionType")
			if p.from == nil {
				unmet = append(unmet, name)
			}
		}
	}
	replace := func(section, field, key string, ours []*yaml.Node) {
		list := yamllayout.EnsureList(k, section, field)
		list.Content = append(slices.DeleteFunc(list.Content, func(n *yaml.Node) bool { return strings.HasPrefix(yamllayout.Text(n, key), injectionPrefix) }), ours...)
		slices.SortStableFunc(list.Content, func(a, b *yaml.Node) int { return cmp.Compare(yamllayout.Text(a, key), yamllayout.Text(b, key)) })
		yamllayout.Prune(k, section, field)
	}
	replace("info", "readinessGates", "conditionType", gates)
	replace("status", "conditions", "type", conditions)
	return unmet
}

func putAll(n *yaml.Node, values map[string]string, keys ...string) {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		yamllayout.Put(yamllayout.Ensure(n, keys...), values[key], key)
	}
}

// rewrite is [krm.Edit] for one of some files.
func rewrite(files kptfile.Files, name string, change func(*yaml.Node) error) (err error) {
	files[name], err = krm.Edit(name, files[name], change)
	return err
}
