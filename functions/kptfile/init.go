package kptfile

import (
	"fmt"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/yamllayout"
)

// About is what a package says of itself.
type About struct {
	Site        string   `yaml:"site,omitempty"`
	Description string   `yaml:"description,omitempty"`
	Keywords    []string `yaml:"keywords,omitempty"`
}

const newKptfile = `apiVersion: kpt.dev/v1
kind: Kptfile
metadata:
  name: ""
  annotations:
    config.kubernetes.io/local-config: "true"
`

// newContext names no instance yet. A get for deployment, or a variant, puts its own name there.
const newContext = `apiVersion: v1
kind: ConfigMap
metadata:
  name: kptfile.kpt.dev
  annotations:
    config.kubernetes.io/local-config: "true"
data:
  name: example
`

const newReadme = "# %[1]s\n\n%[2]s\n\n## Usage\n\n```sh\n" + `weft pkg get REPO.git/DIR@REF %[1]s   # copy the package
weft pkg tree %[1]s                   # list what it holds
weft fn render %[1]s                  # run its pipeline
` + "```\n"

// New returns the files with which a package starts.
func New(name string, about About) (Files, error) {
	info, err := yamllayout.NodeOf(about)
	if err != nil {
		return nil, err
	}
	data, err := krm.Edit(Name, []byte(newKptfile), func(root *yaml.Node) error {
		yamllayout.Put(root, name, "metadata", "name")
		yamllayout.Set(root, "info", info)
		return nil
	})
	return Files{Name: data, "README.md": fmt.Appendf(nil, newReadme, name, about.Description), ContextFile: []byte(newContext)}, err
}
