package main

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/archive"
)

// dropped has, by kind, the fields of a spec that Crossplane 1 has and 2 lacks.
var dropped = map[string][]string{
	"Composition.apiextensions":         {"environment", "patchSets", "publishConnectionDetailsWithStoreConfigRef", "resources"},
	"CompositionRevision.apiextensions": {"environment", "patchSets", "publishConnectionDetailsWithStoreConfigRef", "resources"},
	"Function.pkg":                      {"controllerConfigRef"},
	"FunctionRevision.pkg":              {"controllerConfigRef"},
	"Provider.pkg":                      {"controllerConfigRef"},
	"ProviderRevision.pkg":              {"controllerConfigRef"},
	"Function.meta.pkg":                 {"image"},
	"Provider.meta.pkg":                 {"controller"},
}

// droppedVersions has the version that Crossplane 1 also serves a kind as.
var droppedVersions = map[string]string{"CompositionRevision.apiextensions": "v1beta1", "EnvironmentConfig.apiextensions": "v1alpha1"}

// messages take the place of Crossplane's, by how a rule begins. Other rules are clear enough when quoted.
var messages = map[string]string{
	"self.matches(":             "must name a registry, and a tag or a digest, as in xpkg.example.org/acme/name:v1.0.0",
	"self.scope == 'LegacyClus": "claimNames and connectionSecretKeys need the scope LegacyCluster",
	"!has(self.claimNames)":     "claimNames needs apiextensions.crossplane.io/v1",
	"!has(self.connectionSecre": "connectionSecretKeys needs apiextensions.crossplane.io/v1",
}

// ownKinds returns the archive that builtin.OpenCrossplane reads. It holds none of Crossplane's prose.
func ownKinds(module fs.FS) ([]byte, error) {
	var all []*schemas.Kind
	for _, folder := range []string{"crds", "meta"} {
		files, err := fs.Glob(module, path.Join(release, "cluster", folder, "*.yaml"))
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			kinds, err := load(module, file)
			if err != nil {
				return nil, err
			}
			all = append(all, kinds...)
		}
	}
	for _, k := range slices.Clone(all) {
		name := k.Name + "." + strings.TrimSuffix(k.Group, ".crossplane.io")
		k.DeprecationWarning = ""
		reword(k.Schema)
		admitDropped(k.Schema.Property("spec"), dropped[name])
		// Metadata is read from a package and never sent to a server, so its spec may be left out.
		if strings.HasPrefix(k.Group, "meta.") {
			k.Schema.Required = nil
		}
		if version := droppedVersions[name]; version != "" {
			old := *k
			old.Version, old.Deprecated, old.DeprecationWarning = version, true, "Crossplane 2 has dropped this version; use "+k.APIVersion()
			all = append(all, &old)
		}
	}
	return archive.Encode(all, archive.Options{})
}

func reword(s *schemas.Schema) {
	for i := range s.Rules {
		rule := &s.Rules[i]
		rule.Message = ""
		if rule.Rule == "self == oldSelf" {
			rule.Message = "cannot be changed"
		}
		for start, message := range messages {
			if strings.HasPrefix(rule.Rule, start) {
				rule.Message = message
			}
		}
	}
	for child := range s.Children() {
		reword(child)
	}
}

// admitDropped keeps files for Crossplane 1 from being refused.
func admitDropped(spec *schemas.Schema, fields []string) {
	for _, name := range fields {
		spec.Properties = append(spec.Properties, schemas.Property{Name: name, Schema: &schemas.Schema{PreserveUnknownFields: true, Deprecated: true}})
		slices.SortFunc(spec.Properties, func(a, b schemas.Property) int { return strings.Compare(a.Name, b.Name) })
	}
	if !slices.Contains(fields, "resources") {
		return
	}
	// A rule can see only a field that has a type.
	resources, mode := spec.Property("resources"), spec.Property("mode")
	*resources = schemas.Schema{Type: schemas.Array, Items: &schemas.Schema{Type: schemas.Object, PreserveUnknownFields: true}, Deprecated: true}
	mode.Enum = append(mode.Enum, "Resources")
	for i, rule := range spec.Rules {
		if strings.Contains(rule.Rule, "has(self.pipeline)") {
			spec.Rules[i].Rule, spec.Rules[i].Message = rule.Rule+" || has(self.resources)", "needs a pipeline, and the mode Pipeline"
		}
	}
}
