package kustomize

import (
	"fmt"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/openapi"
	"sigs.k8s.io/kustomize/kyaml/resid"
)

var scopes sync.Mutex

// holdScopes makes kyaml's schema, which is global, say what a worker's has said of a build's kinds.
// The identity of a resource depends on that. Unless it fails, the caller must then release it.
func holdScopes(clusterScoped []resid.Gvk) (release func(), err error) {
	scopes.Lock()
	var paths []string
	for i, k := range clusterScoped {
		if !resid.NewGvk(k.Group, k.Version, k.Kind).IsClusterScoped() {
			paths = append(paths, fmt.Sprintf(`"/%d": {"get": {"x-kubernetes-group-version-kind": {"group": %q, "version": %q, "kind": %q}}}`, i, k.Group, k.Version, k.Kind))
		}
	}
	if len(paths) == 0 {
		return scopes.Unlock, nil
	}
	release = func() {
		openapi.ResetOpenAPI()
		scopes.Unlock()
	}
	if err := openapi.AddSchema([]byte(`{"paths": {` + strings.Join(paths, ",") + `}}`)); err != nil {
		release()
		return nil, err
	}
	return release, nil
}
