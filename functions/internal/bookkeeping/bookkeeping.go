// Package bookkeeping names the annotations by which kpt, kustomize and Weft
// follow a resource through a function.
package bookkeeping

// Prefix begins the keys that the KRM functions specification reserves.
const Prefix = "internal.config.kubernetes.io/"

// The keys.
const (
	Package     = Prefix + "package-path"
	Path        = Prefix + "path"
	Index       = Prefix + "index"
	ID          = Prefix + "id"
	Indent      = Prefix + "seqindent"
	Migration   = Prefix + "annotations-migration-resource-id"
	KustomizeID = "kustomize.config.k8s.io/id"
)

// The keys that older functions read.
const (
	LegacyPath  = "config.kubernetes.io/path"
	LegacyIndex = "config.kubernetes.io/index"
	LegacyID    = "config.k8s.io/id"
)

// LocalConfig marks a resource that is never sent to a cluster.
const LocalConfig = "config.kubernetes.io/local-config"

// The package context is the ConfigMap ContextName, which belongs in ContextFile.
const (
	ContextName = "kptfile.kpt.dev"
	ContextFile = "package-context.yaml"
)
