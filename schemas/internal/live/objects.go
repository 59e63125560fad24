package live

import (
	"context"
	"net/url"
	"path"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// List returns the pages of all objects of a kind, in the given version or else the
// best that the server has. There are none if it does not serve the kind.
func List(ctx context.Context, contextName, apiVersion, kind string) ([]Document, error) {
	c, err := connect(ctx, contextName)
	if err != nil {
		return nil, err
	}
	collection, err := c.collection(ctx, apiVersion, kind)
	var pages []Document
	for query := (url.Values{"limit": {"500"}}); err == nil && collection != ""; {
		var page struct {
			Metadata metav1.ListMeta `json:"metadata"`
		}
		var data []byte
		if data, err = c.get(ctx, collection+"?"+query.Encode(), &page); err == nil {
			pages = append(pages, Document{Path: collection, Data: data})
		}
		if query.Set("continue", page.Metadata.Continue); page.Metadata.Continue == "" {
			break
		}
	}
	if err != nil {
		return nil, c.explain(err)
	}
	return pages, nil
}

// collection asks discovery where the objects of a kind are. The group and the version of a path come from the server alone.
func (c *client) collection(ctx context.Context, apiVersion, kind string) (string, error) {
	roots := []string{"/api/v1"}
	if group, _, named := strings.Cut(apiVersion, "/"); named {
		var served metav1.APIGroupList
		if _, err := c.get(ctx, "/apis", &served); err != nil {
			return "", err
		}
		roots = nil
		for _, g := range slices.DeleteFunc(served.Groups, func(g metav1.APIGroup) bool { return g.Name != group }) {
			for _, v := range g.Versions {
				if root := "/apis/" + v.GroupVersion; v.GroupVersion == apiVersion {
					roots = slices.Insert(roots, 0, root)
				} else {
					roots = append(roots, root)
				}
			}
		}
	}
	for _, root := range roots {
		var served metav1.APIResourceList
		if _, err := c.get(ctx, root, &served); err != nil && !apierrors.IsNotFound(err) {
			return "", err
		}
		for _, r := range served.APIResources {
			if r.Kind == kind && !strings.Contains(r.Name, "/") {
				return path.Join(root, r.Name), nil
			}
		}
	}
	return "", nil
}
