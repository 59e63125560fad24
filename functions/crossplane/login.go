package crossplane

import (
	"context"
	"slices"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/engine"
)

// The step credentials that hold a login for sources and dependencies.
const kclRegistry, pklRegistry = "kcl-registry", "pkl-registry"

// A login is the field spec.credentials of either input.
type login struct {
	URL      string `json:"url"`
	Username string `json:"username"`
	Password string `json:"password"`
}

// stepLogin returns base with what the step's credentials of those names hold. Later names win.
func (f *Function) stepLogin(ctx context.Context, base login, names ...string) engines.Credentials {
	c := callOf(ctx)
	for _, name := range names {
		credential := c.req.GetCredentials()[name]
		data := credential.GetCredentialData().GetData()
		if _, ok := data["password"]; !ok {
			if credential != nil {
				f.opts.Logger.WarnContext(ctx, "The credential "+name+" has no password, and is ignored", "composite", c.composite())
			}
			continue
		}
		for key, field := range map[string]*string{"url": &base.URL, "username": &base.Username, "password": &base.Password} {
			if value, ok := data[key]; ok {
				*field = string(value)
			}
		}
	}
	return engines.Credentials(base)
}

// ownCredentials returns the step's credentials that are meant for its program, in base64.
func ownCredentials(req *fnv1.RunFunctionRequest) engine.Map {
	all := mapOf(req.GetCredentials(), func(c *fnv1.Credentials) engine.Value { return encoded(c.GetCredentialData().GetData()) })
	return slices.DeleteFunc(all, func(e engine.Entry) bool { return e.Key == kclRegistry || e.Key == pklRegistry })
}

// inputWithoutLogin returns a Pkl input as its program may see it.
func inputWithoutLogin(req *fnv1.RunFunctionRequest) engine.Map {
	input := fromStruct(req.GetInput())
	for i, e := range input {
		spec, ok := e.Value.(engine.Map)
		if !ok || e.Key != "spec" {
			continue
		}
		for j, field := range spec {
			if uri, ok := field.Value.(engine.String); ok && field.Key == "uri" {
				spec[j].Value = engine.String(engines.Redact(string(uri)))
			}
		}
		input[i].Value = slices.DeleteFunc(spec, func(field engine.Entry) bool { return field.Key == "credentials" })
	}
	return input
}
