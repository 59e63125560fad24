package crossplane

import (
	"context"

	"github.com/weft/weft/internal/document"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/weft/weft/functions/engines"
)

// The step credentials that hold a login for sources and dependencies.
const kclRegistry, pklRegistry = "kcl-registry", "pkl-registry"

// stepLogin returns base with what the step's credentials of those names hold. Later names win.
func (f *Function) stepLogin(ctx context.Context, base engines.Credentials, names ...string) engines.Credentials {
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
	return base
}

// ownCredentials returns the step's credentials that are meant for its program, in base64.
func ownCredentials(req *fnv1.RunFunctionRequest) *document.Node {
	all := document.ObjectOf(req.GetCredentials(), func(c *fnv1.Credentials) *document.Node { return encoded(c.GetCredentialData().GetData()) })
	return all.With(nil, kclRegistry).With(nil, pklRegistry)
}

// inputWithoutLogin returns a Pkl input as its program may see it.
func inputWithoutLogin(req *fnv1.RunFunctionRequest) *document.Node {
	input := fromStruct(req.GetInput()).With(nil, "spec", "credentials")
	if uri := input.Get("spec", "uri").Text(); uri != "" {
		return input.With(document.NewString(engines.Redact(uri)), "spec", "uri")
	}
	return input
}
