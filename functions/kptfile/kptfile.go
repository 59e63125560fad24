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
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/weft/weft/functions/internal/bookkeeping"
	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/yamllayout"
)

// Name is the name of the file that makes a folder a package.
const Name = "Kptfile"

// The package context is the ConfigMap ContextName, which belongs in ContextFile.
const (
	ContextName = bookkeeping.ContextName
	ContextFile = bookkeeping.ContextFile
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
		About          `yaml:",inline"`
		Emails         []string `yaml:"emails"`
		License        string   `yaml:"license"`
		LicenseFile    string   `yaml:"licenseFile"`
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
		RenderStatus *document.Node `yaml:"renderStatus"`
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
	Name        string            `yaml:"name,omitempty"`
	Image       string            `yaml:"image,omitempty"`
	Tag         string            `yaml:"tag,omitempty"`
	Exec        string            `yaml:"exec,omitempty"`
	ConfigPath  string            `yaml:"configPath,omitempty"`
	ConfigMap   map[string]string `yaml:"configMap,omitempty"`
	Selectors   []Selector        `yaml:"selectors,omitempty"`
	Exclude     []Selector        `yaml:"exclude,omitempty"`
	Expressions `yaml:",inline"`

	// Pos and Field say where the function is written.
	Pos   diag.Position `yaml:"-"`
	Field string        `yaml:"-"`
	// written is nil for a function that is in no Kptfile.
	written *document.Node
}

// Problem returns an error at a path within the function, such as selectors[0].kind.
func (f *Function) Problem(path string, code diag.Code, format string, args ...any) diag.Diagnostic {
	if f.written == nil {
		return diag.Diagnostic{Code: code, Message: fmt.Sprintf(format, args...)}
	}
	at, _ := f.written.Locate(path)
	return at.Problem(code, format, args...)
}

// A Selector matches the resources that have all that it gives.
type Selector struct {
	APIVersion  string            `yaml:"apiVersion,omitempty"`
	Kind        string            `yaml:"kind,omitempty"`
	Name        string            `yaml:"name,omitempty"`
	Namespace   string            `yaml:"namespace,omitempty"`
	Labels      map[string]string `yaml:"labels,omitempty"`
	Annotations map[string]string `yaml:"annotations,omitempty"`
}

// Functions returns the mutators and then the validators.
func (k *Kptfile) Functions() []*Function {
	return slices.Concat(k.Pipeline.Mutators, k.Pipeline.Validators)
}

// Parse reads a Kptfile. The error is a diag.List, whose positions name file.
func Parse(file string, data []byte) (*Kptfile, error) {
	stream, err := krm.ReadFile(file, data)
	if err != nil {
		return nil, err
	}
	return decode(file, data, stream)
}

// A reader gathers the problems of one Kptfile.
type reader struct {
	file     string
	data     []byte
	problems diag.List
}

func decode(file string, data []byte, stream *krm.Stream) (*Kptfile, error) {
	if stream.Len() != 1 {
		return nil, diag.List{{Pos: diag.Position{File: file}, Message: fmt.Sprintf("there must be one document, not %d", stream.Len())}}
	}
	k, root := &Kptfile{}, stream.Items()[0].YNode()
	value := yamllayout.Written(file, root)
	if o := yamllayout.Named(root); o.APIVersion != "kpt.dev/v1" || o.Kind != Name {
		return nil, diag.List{value.Problem(diag.UnknownKind, "a Kptfile needs apiVersion kpt.dev/v1 and kind Kptfile, not %q and %q", o.APIVersion, o.Kind)}
	}
	r := reader{file, data, document.Decode(value, k, document.AnyScalar)}
	steps := slices.Concat(value.Get("pipeline", "mutators").Items(), value.Get("pipeline", "validators").Items())
	for i, f := range k.Functions() {
		if f == nil {
			r.problems = append(r.problems, steps[i].Mismatch("an object"))
			continue
		}
		f.Pos, f.Field, f.written = steps[i].Pos(), steps[i].Path(), steps[i]
		r.place(f.Expressions, root, "")
	}
	if len(r.problems) == 0 {
		r.annotations(k, value, root)
		for _, f := range k.Functions() {
			r.check(f)
		}
	}
	if err := r.problems.Err(); err != nil {
		return nil, err
	}
	return k, nil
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
