// Package live reads the schemas that a running API server publishes.
package live

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // Some kubeconfigs still name this provider.

	"github.com/weft/weft/internal/confine"
	"github.com/weft/weft/internal/fetch"
)

const (
	// These hold for each request to the cluster.
	requestTimeout = 30 * time.Second
	attempts       = 3
	firstBackoff   = 250 * time.Millisecond
	// A page of large CRDs is about 10 MB.
	pageSize = "50"
	parallel = 4
)

// A Document is one reply of the server.
type Document struct {
	Path string
	Data []byte
}

// Schemas is all that a server says of its kinds.
type Schemas struct {
	// Minor is the server's version, such as 1.34.
	Minor string
	// CRDs are pages of a list of whole CustomResourceDefinitions.
	CRDs []Document
	// OpenAPI has a document for each group and version that no CRD defines.
	OpenAPI []Document
	// Warnings name what could not be read.
	Warnings []string
}

// Read asks the server of a kubeconfig context, or of the current one if the
// name is empty. It finds the kubeconfig as kubectl does.
func Read(ctx context.Context, contextName string) (*Schemas, error) {
	c, err := connect(ctx, contextName)
	if err != nil {
		return nil, err
	}
	var version struct {
		Major string `json:"major"`
		Minor string `json:"minor"`
	}
	if _, err := c.get(ctx, "/version", &version); err != nil {
		return nil, c.explain(err)
	}
	// Managed clusters report a minor such as "33+".
	s := &Schemas{Minor: version.Major + "." + strings.TrimRight(version.Minor, "+")}
	custom, err := c.readCRDs(ctx, s)
	if apierrors.IsForbidden(err) {
		s.Warnings = append(s.Warnings, "the credentials may not list CRDs, so custom resources come from the server's OpenAPI documents, which can lack defaults and rules")
	} else if err != nil {
		return nil, c.explain(err)
	}
	if err := c.readOpenAPI(ctx, s, custom); err != nil {
		return nil, c.explain(err)
	}
	return s, nil
}

type client struct {
	*rest.RESTClient
	server string // For messages.
}

func connect(ctx context.Context, contextName string) (*client, error) {
	if confine.Is(ctx) {
		return nil, confine.Note(ctx, confine.Cluster())
	}
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(
		clientcmd.NewDefaultClientConfigLoadingRules(), &clientcmd.ConfigOverrides{CurrentContext: contextName})
	raw, err := loader.RawConfig()
	if err != nil {
		return nil, fmt.Errorf("cannot read the kubeconfig: %w", err)
	}
	if contextName != "" && raw.Contexts[contextName] == nil {
		names := strings.Join(slices.Sorted(maps.Keys(raw.Contexts)), ", ")
		return nil, fmt.Errorf("the kubeconfig has no context %q; it has %s", contextName, cmp.Or(names, "none"))
	}
	config, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("no cluster is configured: set KUBECONFIG, or choose a context with cluster:NAME")
	} else if err != nil {
		return nil, fmt.Errorf("cannot use the kubeconfig: %w", err)
	}
	scheme := runtime.NewScheme()
	metav1.AddToGroupVersion(scheme, metav1.Unversioned)
	config.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	config.Timeout, config.QPS, config.UserAgent, config.WarningHandler = requestTimeout, -1, "weft", rest.NoWarnings{}
	c, err := rest.UnversionedRESTClientFor(config)
	if err != nil {
		return nil, fmt.Errorf("cannot use the kubeconfig: %w", err)
	}
	return &client{RESTClient: c, server: fetch.Redact(config.Host)}, nil
}

// get decodes a reply into a pointer, if one is given, and tries again after a fault that may pass.
func (c *client) get(ctx context.Context, uri string, into any) (data []byte, err error) {
	for attempt, wait := 1, firstBackoff; ; attempt, wait = attempt+1, 2*wait {
		result := c.Get().RequestURI(uri).SetHeader("Accept", "application/json").MaxRetries(0).Do(ctx)
		if err = result.Error(); err == nil {
			if data, _ = result.Raw(); into != nil && json.Unmarshal(data, into) != nil {
				return nil, errNotKubernetes
			}
			return data, nil
		}
		status, answered := errors.AsType[*apierrors.StatusError](err)
		if attempt == attempts || answered && status.ErrStatus.Code < 500 && !apierrors.IsTooManyRequests(err) {
			return nil, err
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

var errNotKubernetes = errors.New("the reply is not that of a Kubernetes API server")

func (c *client) explain(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("cannot reach %s: %w", c.server, failure.Err)
	}
	if apierrors.IsUnauthorized(err) {
		return fmt.Errorf("%s refused the credentials in the kubeconfig", c.server)
	}
	return fmt.Errorf("cannot read schemas from %s: %w", c.server, err)
}

// readCRDs returns the groups that CRDs define.
func (c *client) readCRDs(ctx context.Context, s *Schemas) (map[string]bool, error) {
	const path = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
	groups := map[string]bool{}
	for query := (url.Values{"limit": {pageSize}}); ; {
		var page struct {
			Metadata metav1.ListMeta `json:"metadata"`
			Items    []struct {
				Spec struct {
					Group string `json:"group"`
				} `json:"spec"`
			} `json:"items"`
		}
		data, err := c.get(ctx, path+"?"+query.Encode(), &page)
		if err != nil {
			return nil, err
		}
		s.CRDs = append(s.CRDs, Document{Path: path, Data: data})
		for _, crd := range page.Items {
			groups[crd.Spec.Group] = true
		}
		if page.Metadata.Continue == "" {
			return groups, nil
		}
		query.Set("continue", page.Metadata.Continue)
	}
}

func (c *client) readOpenAPI(ctx context.Context, s *Schemas, custom map[string]bool) error {
	var index struct {
		Paths map[string]json.RawMessage `json:"paths"`
	}
	if _, err := c.get(ctx, "/openapi/v3", &index); err != nil {
		return err
	}
	for _, path := range slices.Sorted(maps.Keys(index.Paths)) {
		if steps := strings.Split(path, "/"); path == "api/v1" || len(steps) == 3 && steps[0] == "apis" && !custom[steps[1]] {
			s.OpenAPI = append(s.OpenAPI, Document{Path: "/openapi/v3/" + path})
		}
	}
	errs := make([]error, len(s.OpenAPI))
	var g errgroup.Group
	g.SetLimit(parallel)
	for i := range s.OpenAPI {
		g.Go(func() error {
			s.OpenAPI[i].Data, errs[i] = c.get(ctx, s.OpenAPI[i].Path, nil)
			// An aggregated API that is down says nothing about the others.
			if apierrors.IsServiceUnavailable(errs[i]) || apierrors.IsNotFound(errs[i]) {
				return nil
			}
			return errs[i]
		})
	}
	if err := g.Wait(); err != nil {
		return err
	}
	for i, err := range errs {
		if err != nil {
			s.Warnings = append(s.Warnings, fmt.Sprintf("%s is left out: %v", s.OpenAPI[i].Path, err))
		}
	}
	s.OpenAPI = slices.DeleteFunc(s.OpenAPI, func(d Document) bool { return d.Data == nil })
	return nil
}
