package schemas

import "strings"

// A Kind is one served version of a resource.
type Kind struct {
	Pos Position `json:"-"`

	Group      string `json:"group,omitempty"`
	Version    string `json:"version"`
	Name       string `json:"kind"`
	Plural     string `json:"plural,omitempty"`
	Namespaced bool   `json:"namespaced,omitempty"`

	Deprecated         bool   `json:"deprecated,omitempty"`
	DeprecationWarning string `json:"deprecationWarning,omitempty"`

	// StatusSubresource means that the server ignores status in a create or an update.
	StatusSubresource bool   `json:"statusSubresource,omitempty"`
	Scale             *Scale `json:"scale,omitempty"`

	Schema *Schema `json:"schema"`
}

// Scale holds the JSON paths of a scale subresource.
type Scale struct {
	SpecReplicasPath   string `json:"specReplicasPath"`
	StatusReplicasPath string `json:"statusReplicasPath"`
	LabelSelectorPath  string `json:"labelSelectorPath,omitempty"`
}

// APIVersion returns group/version, or the version alone for the core group.
func (k *Kind) APIVersion() string {
	if k.Group == "" {
		return k.Version
	}
	return k.Group + "/" + k.Version
}

// String returns the kind as messages name it, such as "Cart (shop.example.org/v1)".
func (k *Kind) String() string {
	return k.Name + " (" + k.APIVersion() + ")"
}

// Group returns the group of an apiVersion, which is empty for the core one.
func Group(apiVersion string) string { return apiVersion[:max(strings.IndexByte(apiVersion, '/'), 0)] }

// Version returns the rest of it.
func Version(apiVersion string) string { return apiVersion[strings.IndexByte(apiVersion, '/')+1:] }
