package helm

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/internal/lazy"
)

// A request is a call of helm.template, in whichever style it was made. Its exported
// fields are those of the map that knit's library passes, and Weft's.
type request struct {
	Repository, Name, Version           string
	ReleaseName, Namespace, KubeVersion string

	Values       map[string]any
	ValueFiles   []string
	Capabilities struct{ APIVersions []string }

	SkipCRDs, SkipHooks, SkipTests, SkipSchemaValidation bool
	// KeepDeleteHooks is nil if the call does not say. They are then left out, with a note.
	KeepDeleteHooks *bool

	client fetch.Client
	limits engine.Limits
	// sorted asks for knit's order rather than Helm's.
	sorted bool
	// valuesRoute leads to the values in the arguments of the call.
	valuesRoute document.Route
}

// kclipperCall is the keywords that kclipper's library passes.
type kclipperCall struct {
	Chart, Namespace string
	Values           map[string]any
	Repositories     []kclipperRepository

	RepoURL              string   `json:"repo_url"`
	TargetRevision       string   `json:"target_revision"`
	ReleaseName          string   `json:"release_name"`
	ValueFiles           []string `json:"value_files"`
	SkipCRDs             bool     `json:"skip_crds"`
	SkipHooks            bool     `json:"skip_hooks"`
	SkipSchemaValidation bool     `json:"skip_schema_validation"`
	KeepDeleteHooks      *bool    `json:"keep_delete_hooks"`
}

type kclipperRepository struct {
	Name, URL, UsernameEnv, PasswordEnv string

	CAPath, TLSClientCertDataPath string
	InsecureSkipVerify            bool
}

func readCall(call engine.Call) (request, error) {
	chart := call.Keywords.Get("chart")
	if len(call.Args.Items()) > 0 {
		chart = call.Args.Items()[0]
	}
	switch chart.Type() {
	case document.Object:
		// Only Weft's library says which version of the call it makes.
		version, _ := call.Keywords.Get("library").Int()
		if version > 1 {
			return request{}, errors.New("the project's knit folder was written by a newer Weft")
		}
		r, err := readKnit(chart)
		if r.valuesRoute = (document.Route{}).Field("args").Item(0).Field("values"); len(call.Args.Items()) == 0 {
			r.valuesRoute = document.Route{}.Field("keywords").Field("chart").Field("values")
		}
		return r, err
	case document.String:
		if len(call.Args.Items()) == 0 {
			return readKclipper(call.Keywords)
		}
	}
	return request{}, errors.New("helm.template takes a Chart, or the keywords chart and repo_url")
}

// decode goes through JSON, so that numbers become float64, as in a values file.
func decode[T request | kclipperCall](fields *document.Node, into *T) error {
	err := json.Unmarshal(document.AppendJSON(nil, fields), into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("the chart's %s cannot be of type %s", wrong.Field, wrong.Value)
	}
	return err
}

func readKnit(fields *document.Node) (request, error) {
	// An empty namespace stays so: it is knit's default, and its templates see that.
	r := request{Namespace: defaultNamespace(), sorted: true}
	err := decode(fields, &r)
	return r, err
}

func readKclipper(keywords *document.Node) (request, error) {
	c := kclipperCall{SkipSchemaValidation: true}
	if err := decode(keywords, &c); err != nil {
		return request{}, err
	}
	r := request{
		Repository: c.RepoURL, Name: c.Chart, Version: c.TargetRevision,
		ReleaseName: c.ReleaseName, Namespace: cmp.Or(c.Namespace, defaultNamespace()), Values: c.Values, ValueFiles: c.ValueFiles,
		SkipCRDs: c.SkipCRDs, SkipHooks: c.SkipHooks, SkipSchemaValidation: c.SkipSchemaValidation, KeepDeleteHooks: c.KeepDeleteHooks,
		valuesRoute: document.Route{}.Field("keywords").Field("values"),
	}
	var names []string
	for _, repo := range c.Repositories {
		names = append(names, "@"+repo.Name)
		if c.RepoURL != "@"+repo.Name && strings.TrimRight(c.RepoURL, "/") != strings.TrimRight(repo.URL, "/") {
			continue
		}
		if repo.CAPath != "" || repo.TLSClientCertDataPath != "" || repo.InsecureSkipVerify {
			return request{}, fmt.Errorf("repository %s: TLS settings are not supported; name its certificate in SSL_CERT_FILE", repo.Name)
		}
		r.Repository = repo.URL
		if u, err := url.Parse(repo.URL); err == nil && os.Getenv(repo.PasswordEnv) != "" {
			r.client.Credentials = fetch.Credentials{u.Host: {Username: os.Getenv(repo.UsernameEnv), Password: os.Getenv(repo.PasswordEnv)}}
		}
	}
	if strings.HasPrefix(r.Repository, "@") {
		return request{}, fmt.Errorf("the chart's repositories do not include %s%s", c.RepoURL, near(c.RepoURL, names))
	}
	return r, nil
}

func defaultNamespace() string { return cmp.Or(os.Getenv("ARGOCD_APP_NAMESPACE"), "default") }

// complete fills in what the call left to the project and the environment.
func (r *request) complete(opts Options) error {
	if r.Repository == "" {
		return errors.New("the chart has no repository")
	}
	if len(r.Capabilities.APIVersions) == 0 {
		r.Capabilities.APIVersions = strings.Fields(strings.ReplaceAll(os.Getenv("KUBE_API_VERSIONS"), ",", " "))
	}
	// Argo CD sets this for a plugin. It never applies a hook as an ordinary object.
	if r.KeepDeleteHooks == nil && os.Getenv("ARGOCD_APP_NAME") != "" {
		r.KeepDeleteHooks = new(true)
	}
	merged := map[string]any{}
	for _, file := range r.ValueFiles {
		data, err := opts.readValues(file)
		if err != nil {
			return fmt.Errorf("cannot read a value file: %w", err)
		}
		values, err := loader.LoadValues(bytes.NewReader(data))
		if err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		merged = loader.MergeMaps(merged, values)
	}
	r.Values = loader.MergeMaps(merged, r.Values)
	return nil
}

func (o Options) readValues(file string) ([]byte, error) {
	if file = disk.Under(o.Root, file); o.Admit != nil {
		if err := o.Admit(file); err != nil {
			return nil, err
		}
	}
	return o.Overlay.ReadFile(file)
}

// valuesOf returns an object as Helm holds it.
func valuesOf(object *document.Node) (values map[string]any) {
	_ = json.Unmarshal(document.AppendJSON(nil, object), &values) // It is an object.
	return values
}

var anchor = lazy.Regexp(`[:-]\s+&\S`)

// placeInFiles returns where the last value file that has a key has it, and whether YAML may repeat its value elsewhere.
func (r request) placeInFiles(opts Options, route document.Route) (pos diag.Position, holdsAnchor bool) {
	for _, file := range slices.Backward(r.ValueFiles) {
		data, _ := opts.readValues(file) // It has been read before.
		docs, _ := document.Read(file, data)
		for _, doc := range docs {
			if key := doc.Root.Follow(route); key != nil {
				lines, last := bytes.SplitAfter(document.Normalize(data), []byte("\n")), key.Pos().Line
				key.Any(func(n *document.Node) bool { last = max(last, n.Pos().Line); return false })
				return key.Pos(), slices.ContainsFunc(lines[min(key.Pos().Line-1, len(lines)):min(last, len(lines))], anchor().Match)
			}
		}
	}
	return pos, false
}
