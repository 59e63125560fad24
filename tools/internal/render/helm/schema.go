package helm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/weft/weft/internal/fetch"
)

const (
	// schemaURL is where Helm takes a values schema to be, so its references start there.
	schemaURL = "file:///values.schema.json"
	// maxReferred bounds the documents that one values schema leads to.
	maxReferred = 1000
)

// A valuesSchema is a compiled values.schema.json. Helm's own check is not used, as it
// downloads what a schema refers to at each render, unpinned, and reads this machine's files.
type valuesSchema struct {
	*jsonschema.Schema

	err error
	// referred holds the documents that it leads to, by URL.
	referred map[string][]byte
	// urns are references that name no place. Like Helm, Weft lets them take anything.
	urns []string
}

// Referred reads what the values schemas of the chart and its subcharts refer to. It returns
// the documents of the chart's own schema, by URL. What fails is reported by a render.
func (c *Chart) Referred(ctx context.Context) map[string][]byte {
	var visit func(*chartv2.Chart)
	visit = func(chart *chartv2.Chart) {
		for _, sub := range chart.Dependencies() {
			c.schema(ctx, sub)
			visit(sub)
		}
	}
	visit(c.Loaded)
	return c.schema(ctx, c.Loaded).referred
}

// schema compiles that of the chart or of a subchart, once. It is empty if there is none.
func (c *Chart) schema(ctx context.Context, of *chartv2.Chart) *valuesSchema {
	if len(of.Schema) == 0 {
		return &valuesSchema{}
	}
	key := &of.Schema[0] // The copies of a chart share these bytes.
	held, _ := c.schemas.Load(key)
	if s, ok := held.(*valuesSchema); ok {
		return s
	}
	s := &valuesSchema{referred: map[string][]byte{}}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(urlLoader(func(address string) (any, error) {
		if strings.HasPrefix(address, "urn:") {
			s.urns, s.referred[address] = append(s.urns, address), []byte("true")
			return true, nil
		}
		if len(s.referred) >= maxReferred {
			return nil, fmt.Errorf("the schema leads to more than the limit of %d documents", maxReferred)
		}
		data, err := c.readReferred(ctx, of, address)
		if err != nil {
			return nil, err
		}
		s.referred[address] = data
		return jsonschema.UnmarshalJSON(bytes.NewReader(data))
	}))
	var doc any
	if doc, s.err = jsonschema.UnmarshalJSON(bytes.NewReader(of.Schema)); s.err == nil {
		s.err = compiler.AddResource(schemaURL, doc)
	}
	if s.err == nil {
		s.Schema, s.err = compiler.Compile(schemaURL)
	}
	if failed, ok := errors.AsType[*jsonschema.LoadURLError](s.err); ok {
		s.err = fmt.Errorf("it refers to %s: %w", strings.TrimPrefix(fetch.Redact(failed.URL), "file:///"), failed.Err)
	}
	c.schemas.Store(key, s)
	return s
}

type urlLoader func(address string) (any, error)

// Load implements [jsonschema.URLLoader].
func (l urlLoader) Load(address string) (any, error) { return l(address) }

// readReferred takes a file for one of the chart's own.
func (c *Chart) readReferred(ctx context.Context, of *chartv2.Chart, address string) ([]byte, error) {
	if u, err := url.Parse(address); err == nil && u.Scheme == "file" {
		for _, file := range of.Files {
			if "/"+file.Name == u.Path {
				return file.Data, nil
			}
		}
		return nil, errors.New("the chart has no such file")
	}
	if c.Download == nil {
		return nil, errors.New("it has not been fetched")
	}
	return c.Download(ctx, address)
}

// checkValues holds merged values to the schemas of a chart and its enabled subcharts, as Helm does.
func (c *Chart) checkValues(ctx context.Context, of *chartv2.Chart, values map[string]any, warn func(string)) error {
	var errs []error
	s := c.schema(ctx, of)
	for _, urn := range slices.Sorted(slices.Values(s.urns)) {
		warn(fmt.Sprintf("%s/values.schema.json refers to %s, which cannot be fetched, so that value is not checked", of.Name(), urn))
	}
	if s.err != nil {
		errs = append(errs, fmt.Errorf("cannot use %s/values.schema.json (skipSchemaValidation does without it): %w", of.Name(), s.err))
	} else if s.Schema != nil {
		if err := s.Validate(values); err != nil {
			_, faults, _ := strings.Cut(err.Error(), "\n") // The first line has only the schema's URL.
			errs = append(errs, fmt.Errorf("the values do not fit %s/values.schema.json:\n%s", of.Name(), faults))
		}
	}
	for _, sub := range of.Dependencies() {
		// Merging has refused any other type.
		if own, ok := values[sub.Name()].(map[string]any); ok {
			errs = append(errs, c.checkValues(ctx, sub, own, warn))
		}
	}
	return errors.Join(errs...)
}
