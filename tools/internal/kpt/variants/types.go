// Package variants fans one kpt package out to many, as Porch's
// PackageVariantSet and PackageVariant do, with files in place of a cluster.
//
// [Read] parses the objects and compiles every expression. [Input.Expand] turns
// sets into variants (expand.go), and [Make] computes all their packages
// without writing any (plan.go). At each level, resolve.go fills in the
// variables that it knows and hands the rest of an expression down.
//
// A folder holds rendered resources, but merges take place between unrendered
// ones (build.go): the user's edits are carried back to the saved source, the
// upstream's are merged in, and the result is rendered once. So what a pipeline
// does never conflicts, and is never done twice. As that result is only in memory,
// trace.go moves the places in its errors to the files that the user can change.
package variants

import (
	"cmp"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/weft/weft/functions/expr"
	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
)

const (
	group    = "config.porch.kpt.dev"
	setLabel = group + "/packagevariantset"

	adoptExisting = "adoptExisting"
	orphan        = "orphan"
)

// A Variant is a PackageVariant, and can be marshalled as YAML.
type Variant struct {
	APIVersion string      `yaml:"apiVersion"`
	Kind       string      `yaml:"kind"`
	Metadata   metadata    `yaml:"metadata"`
	Spec       variantSpec `yaml:"spec"`

	from place
	// object is where the object is that a set's selector chose, if any.
	object diag.Position
}

// A place is where a value is written.
type place struct {
	pos   diag.Position
	field string
}

func placeOf(n *document.Node) place { return place{n.Pos(), n.Path()} }

func (p place) errorf(format string, args ...any) error {
	return diag.List{{Pos: p.pos, Field: p.field, Message: fmt.Sprintf(format, args...)}}
}

// written is embedded in what must know its place.
type written struct{ document.Origin }

func (w written) place() place { return placeOf(w.Node) }

type metadata struct {
	Name        string            `yaml:"name"`
	Namespace   string            `yaml:"namespace,omitempty"`
	Labels      map[string]string `yaml:"labels,omitempty"`
	Annotations map[string]string `yaml:"annotations,omitempty"`
}

type variantSpec struct {
	Upstream   upstreamRef `yaml:"upstream"`
	Downstream struct {
		Repo    string `yaml:"repo"`
		Package string `yaml:"package"`
	} `yaml:"downstream"`
	Settings  `yaml:",inline"`
	Injectors []injector `yaml:"injectors,omitempty"`
}

// Settings are the fields that a variant shares with a template.
type Settings struct {
	AdoptionPolicy string            `yaml:"adoptionPolicy,omitempty"`
	DeletionPolicy string            `yaml:"deletionPolicy,omitempty"`
	Labels         map[string]string `yaml:"labels,omitempty"`
	Annotations    map[string]string `yaml:"annotations,omitempty"`
	PackageContext struct {
		Data           map[string]string `yaml:"data,omitempty"`
		DataExprs      []mapExpr         `yaml:"dataExprs,omitempty"`
		RemoveKeys     []string          `yaml:"removeKeys,omitempty"`
		RemoveKeyExprs []*expression     `yaml:"removeKeyExprs,omitempty"`
	} `yaml:"packageContext,omitempty"`
	Pipeline struct {
		Mutators   []function `yaml:"mutators,omitempty"`
		Validators []function `yaml:"validators,omitempty"`
	} `yaml:"pipeline,omitempty"`
}

type upstreamRef struct {
	written       `yaml:"-"`
	Repo          string   `yaml:"repo"`
	Package       string   `yaml:"package"`
	Revision      revision `yaml:"revision,omitempty"`
	WorkspaceName string   `yaml:"workspaceName,omitempty"`
}

// at returns the place of one of its fields, or its own if that is not written.
func (u upstreamRef) at(key string) place { return placeOf(cmp.Or(u.Node.Get(key), u.Node)) }

type repositorySpec struct {
	Directory string `yaml:"directory"`
	Git       struct {
		Repo      string `yaml:"repo"`
		Directory string `yaml:"directory"`
		Branch    string `yaml:"branch"`
	} `yaml:"git"`
}

type function struct {
	written        `yaml:"-"`
	Name           string             `yaml:"name,omitempty"`
	Image          string             `yaml:"image,omitempty"`
	Tag            string             `yaml:"tag,omitempty"`
	Exec           string             `yaml:"exec,omitempty"`
	When           *expression        `yaml:"when,omitempty"`
	ConfigPath     string             `yaml:"configPath,omitempty"`
	ConfigMap      map[string]string  `yaml:"configMap,omitempty"`
	ConfigMapExprs []mapExpr          `yaml:"configMapExprs,omitempty"`
	ConfigExprs    []fieldExpr        `yaml:"configExprs,omitempty"`
	Selectors      []kptfile.Selector `yaml:"selectors,omitempty"`
	Exclude        []kptfile.Selector `yaml:"exclude,omitempty"`
}

type mapExpr struct {
	written   `yaml:"-"`
	Key       string      `yaml:"key,omitempty"`
	KeyExpr   *expression `yaml:"keyExpr,omitempty"`
	Value     *string     `yaml:"value,omitempty"`
	ValueExpr *expression `yaml:"valueExpr,omitempty"`
}

type fieldExpr struct {
	Path      string      `yaml:"path"`
	ValueExpr *expression `yaml:"valueExpr"`
}

type injector struct {
	written  `yaml:"-"`
	Group    *string     `yaml:"group,omitempty"`
	Version  *string     `yaml:"version,omitempty"`
	Kind     *string     `yaml:"kind,omitempty"`
	Name     string      `yaml:"name"`
	NameExpr *expression `yaml:"nameExpr,omitempty"`
}

type expression struct {
	expr.Source
	program *expr.Program
}

// MarshalYAML writes the expression's text.
func (e *expression) MarshalYAML() (any, error) { return e.Text, nil }

type set struct {
	meta     metadata
	Upstream upstreamRef `yaml:"upstream"`
	Targets  []target    `yaml:"targets"`
}

type target struct {
	written      `yaml:"-"`
	Repositories []struct {
		Name         string   `yaml:"name"`
		PackageNames []string `yaml:"packageNames"`
	} `yaml:"repositories"`
	RepositorySelector *metav1.LabelSelector `yaml:"repositorySelector"`
	ObjectSelector     *struct {
		metav1.LabelSelector
		APIVersion string `yaml:"apiVersion"`
		Kind       string `yaml:"kind"`
		Name       string `yaml:"name"`
	} `yaml:"objectSelector"`
	Template struct {
		Downstream struct {
			Repo        string      `yaml:"repo"`
			RepoExpr    *expression `yaml:"repoExpr"`
			Package     string      `yaml:"package"`
			PackageExpr *expression `yaml:"packageExpr"`
		} `yaml:"downstream"`
		Settings
		LabelExprs      []mapExpr  `yaml:"labelExprs"`
		AnnotationExprs []mapExpr  `yaml:"annotationExprs"`
		Injectors       []injector `yaml:"injectors"`
	} `yaml:"template"`
}
