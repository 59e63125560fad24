// Package kptfile reads kpt packages.
//
// [Parse] reads a Kptfile as strictly as kpt does, but gives each problem a
// position and accepts expressions (expressions.go). A package is a set of
// [Files] in memory, which [ReadDir] takes from the disk. [Open] sorts them into
// a tree of [Package] values that never changes, so that any number of renders
// can share it, and [Files.Edits] says how to bring the disk up to date.
// [ReadFolder] makes a tree of a folder that need not be a package.
package kptfile

import (
	"errors"
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/diag"
)

// Name is the name of the file that makes a folder a package.
const Name = "Kptfile"

// The package context is the ConfigMap ContextName, which belongs in ContextFile.
const (
	ContextName = "kptfile.kpt.dev"
	ContextFile = "package-context.yaml"
)

// A Kptfile describes a package.
type Kptfile struct {
	APIVersion string `yaml:"apiVersion"`
	Kind       string `yaml:"kind"`
	Metadata   struct {
		Name        string            `yaml:"name"`
		Namespace   string            `yaml:"namespace"`
		Labels      map[string]string `yaml:"labels"`
		Annotations map[string]string `yaml:"annotations"`
	} `yaml:"metadata"`
	Upstream     *Upstream     `yaml:"upstream"`
	UpstreamLock *UpstreamLock `yaml:"upstreamLock"`
	Info         struct {
		Site           string   `yaml:"site"`
		Emails         []string `yaml:"emails"`
		License        string   `yaml:"license"`
		LicenseFile    string   `yaml:"licenseFile"`
		Description    string   `yaml:"description"`
		Keywords       []string `yaml:"keywords"`
		Man            string   `yaml:"man"`
		ReadinessGates []struct {
			ConditionType string `yaml:"conditionType"`
		} `yaml:"readinessGates"`
	} `yaml:"info"`
	Pipeline struct {
		Mutators   []*Function `yaml:"mutators"`
		Validators []*Function `yaml:"validators"`
	} `yaml:"pipeline"`
	Inventory struct {
		Namespace   string            `yaml:"namespace"`
		Name        string            `yaml:"name"`
		InventoryID string            `yaml:"inventoryID"`
		Labels      map[string]string `yaml:"labels"`
		Annotations map[string]string `yaml:"annotations"`
	} `yaml:"inventory"`
	Status struct {
		Conditions []struct {
			Type    string `yaml:"type"`
			Status  string `yaml:"status"`
			Reason  string `yaml:"reason"`
			Message string `yaml:"message"`
		} `yaml:"conditions"`
		RenderStatus yaml.Node `yaml:"renderStatus"`
	} `yaml:"status"`
}

// An Upstream says where a package comes from.
type Upstream struct {
	Type           string `yaml:"type"`
	Git            Git    `yaml:"git"`
	UpdateStrategy string `yaml:"updateStrategy"`
}

// Git names a folder in a repository.
type Git struct {
	Repo      string `yaml:"repo"`
	Directory string `yaml:"directory"`
	Ref       string `yaml:"ref"`
}

// An UpstreamLock says what was last fetched.
type UpstreamLock struct {
	Type string `yaml:"type"`
	Git  struct {
		Git    `yaml:",inline"`
		Commit string `yaml:"commit"`
	} `yaml:"git"`
	Generic struct {
		StoreID         string `yaml:"storeID"`
		ResourceID      string `yaml:"resourceID"`
		ResourceVersion string `yaml:"resourceVersion"`
	} `yaml:"generic"`
}

// A Function is a step of a pipeline.
type Function struct {
	Name        string            `yaml:"name"`
	Image       string            `yaml:"image"`
	Tag         string            `yaml:"tag"`
	Exec        string            `yaml:"exec"`
	ConfigPath  string            `yaml:"configPath"`
	ConfigMap   map[string]string `yaml:"configMap"`
	Selectors   []Selector        `yaml:"selectors"`
	Exclude     []Selector        `yaml:"exclude"`
	Expressions `yaml:",inline"`

	// Pos and Field say where the function is written.
	Pos   diag.Position `yaml:"-"`
	Field string        `yaml:"-"`
}

// A Selector matches the resources that have all that it gives.
type Selector struct {
	APIVersion  string            `yaml:"apiVersion"`
	Kind        string            `yaml:"kind"`
	Name        string            `yaml:"name"`
	Namespace   string            `yaml:"namespace"`
	Labels      map[string]string `yaml:"labels"`
	Annotations map[string]string `yaml:"annotations"`
}

// Functions returns the mutators and then the validators.
func (k *Kptfile) Functions() []*Function {
	return slices.Concat(k.Pipeline.Mutators, k.Pipeline.Validators)
}

// Parse reads a Kptfile. The error is a diag.List, whose positions name file.
func Parse(file string, data []byte) (*Kptfile, error) {
	r := reader{file: file, data: data, lines: strings.Split(string(data), "\n")}
	root := r.document(data, diag.Position{File: file})
	if root == nil {
		return nil, unreadable(file, data, errors.New(r.problems[0].Message))
	}
	if root.GetApiVersion() != "kpt.dev/v1" || root.GetKind() != Name {
		r.problems.Addf(r.at(root.YNode()), "", "a Kptfile needs apiVersion kpt.dev/v1 and kind Kptfile, not %q and %q", root.GetApiVersion(), root.GetKind())
		return nil, r.problems
	}
	k := &Kptfile{}
	if r.decode(root.YNode(), reflect.ValueOf(k).Elem(), ""); len(r.problems) == 0 {
		r.annotations(k, root)
		for _, f := range k.Functions() {
			r.check(f)
		}
	}
	if err := r.problems.Err(); err != nil {
		return nil, err
	}
	return k, nil
}

func (r *reader) document(data []byte, pos diag.Position) *yaml.RNode {
	stream, err := krm.ReadStream(data)
	if err == nil {
		items := stream.Items()
		if len(items) == 1 {
			return items[0]
		}
		err = fmt.Errorf("there must be one document, not %d", len(items))
	}
	r.problems.Addf(pos, "", "%v", err)
	return nil
}

func (r *reader) check(f *Function) {
	refuse := func(wrong bool, message string) {
		if wrong {
			r.problems.Addf(f.Pos, f.Field, "%s", message)
		}
	}
	refuse((f.Image == "") == (f.Exec == ""), "a function needs either image or exec")
	refuse(f.ConfigPath != "" && len(f.ConfigMap) > 0, "a function cannot have both configPath and configMap")
	refuse(path.IsAbs(f.ConfigPath) || strings.HasPrefix(path.Clean(f.ConfigPath)+"/", "../"), "configPath must be a relative path inside the package")
	refuse(f.When != nil && f.Condition != nil, "when and condition are two names for one field; give one")
	refuse(len(f.ConfigExprs) > 0 && f.ConfigPath == "", "configExprs needs a configPath; for a configMap use configMapExprs")
	if f.When == nil {
		f.When, f.Condition = f.Condition, nil
	}
	for i, e := range f.ConfigMapExprs {
		refuse((e.Key == nil) == (e.KeyExpr == nil), fmt.Sprintf("configMapExprs[%d] needs either key or keyExpr", i))
		refuse((e.Value == nil) == (e.ValueExpr == nil), fmt.Sprintf("configMapExprs[%d] needs either value or valueExpr", i))
	}
	for i, e := range f.ConfigExprs {
		refuse(e.Path == "" || e.ValueExpr == nil, fmt.Sprintf("configExprs[%d] needs path and valueExpr", i))
	}
}
