package engines

import (
	"embed"
	"path/filepath"

	"github.com/weft/weft/gen"
	genkcl "github.com/weft/weft/gen/kcl"
	genpkl "github.com/weft/weft/gen/pkl"
	"github.com/weft/weft/kcl"
	kclpackages "github.com/weft/weft/kcl/packages"
	"github.com/weft/weft/pkl"
	pklpackages "github.com/weft/weft/pkl/packages"
)

// A Language is KCL or Pkl.
type Language struct {
	Name string
	// Manifest is the file that makes a folder a package.
	Manifest string
	// Entry is the program that is run unless another is named.
	Entry string
	// PackageScheme begins the URI of a remote package. It is empty if only a
	// version can name one.
	PackageScheme string
	// K8sRelease is put before a version of the official k8s package.
	K8sRelease    string
	Generate      gen.Generator
	GenerateChart func(gen.Chart) (*gen.Package, error)
	// IsTest reports whether a file has unit tests, without running it.
	IsTest func(file string) bool

	// carried holds the libraries for authors, a folder for each.
	carried embed.FS
}

// The languages.
var (
	KCL = &Language{
		Name: "kcl", Manifest: "kcl.mod", Entry: "main.k", Generate: genkcl.Generate, GenerateChart: genkcl.GenerateChart, carried: kclpackages.FS,
		IsTest: kcl.IsTest,
	}
	Pkl = &Language{
		Name: "pkl", Manifest: "PklProject", Entry: "main.pkl", Generate: genpkl.Generate, GenerateChart: genpkl.GenerateChart, carried: pklpackages.FS,
		PackageScheme: "package://", K8sRelease: "package://pkg.pkl-lang.org/pkl-k8s/k8s@", IsTest: pkl.IsTest,
	}
	Languages = []*Language{KCL, Pkl}
)

// Extension returns that of the language's source files, with its dot.
func (l *Language) Extension() string { return filepath.Ext(l.Entry) }

// String returns the name.
func (l *Language) String() string { return l.Name }

// LanguageNamed returns nil for an unknown name.
func LanguageNamed(name string) *Language {
	for _, l := range Languages {
		if l.Name == name {
			return l
		}
	}
	return nil
}

// LanguageOf returns nil for a file that is not a program.
func LanguageOf(file string) *Language {
	for _, l := range Languages {
		if l.Extension() == filepath.Ext(file) {
			return l
		}
	}
	return nil
}
