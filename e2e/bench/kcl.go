package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/weft/weft/internal/document"

	"kcl-lang.io/lib/go/api"

	"github.com/weft/weft/internal/engine"
	kclengine "github.com/weft/weft/kcl"
)

const kclApp = `import models.api.apps.v1 as apps
import models.api.core.v1 as core

_xr = option("params").oxr
_name = _xr.metadata.name
_labels = {app = _name}

items = [
    apps.Deployment {
        metadata = {name = _name, labels = _labels}
        spec = {
            replicas = _xr.spec.replicas
            selector.matchLabels = _labels
            template = {
                metadata.labels = _labels
                spec.containers = [{
                    name = "app"
                    image = _xr.spec.image
                    ports = [{containerPort = 8080}]
                    envFrom = [{configMapRef.name = _name}]
                    resources.limits = {cpu = "500m", memory = "128Mi"}
                }]
            }
        }
    }
    core.Service {
        metadata.name = _name
        spec = {selector = _labels, ports = [{port = 80, targetPort = 8080}]}
    }
    core.ConfigMap {
        metadata.name = _name
        data = {REGION = _xr.spec.region}
    }
]
`

// kclHelpers makes the same objects, and then does what shows all their keys: it
// passes them to a function, loops over them and unions them.
const kclHelpers = kclApp + `
_label = lambda object: any, labels: {str:str} -> any {
    object | {metadata.labels: labels}
}

labelled = [_label(item, {"app.kubernetes.io/part-of" = _name}) for item in items]
fields = [key for key, value in items[0] if value]
`

const kclSubnets = `import models.ec2.v1beta1 as ec2

_xr = option("params").oxr

items = [ec2.Subnet {
    metadata.name = "${_xr.metadata.name}-${i}"
    spec.forProvider = {
        region = _xr.spec.region
        cidrBlock = "10.0.${i}.0/24"
        vpcIdSelector.matchControllerRef = True
        tags = {Name = _xr.metadata.name}
    }
} for i in range(20)]
`

func kclEngine(ctx context.Context, e env) ([]result, error) {
	aws, err := sharedCorpus(provider)
	if err != nil {
		return nil, err
	}
	var results []result
	for _, target := range []struct {
		what, program string
		limit         float64
		source        []string
	}{
		{"KCL: Deployment, Service and ConfigMap", kclApp, 8, []string{"k8s:1.34"}},
		{"KCL: the same, passed to a function and changed", kclHelpers, 5, []string{"k8s:1.34"}},
		{"KCL: 20 Subnets from the ec2 group", kclSubnets, 30, []string{aws.dir, "--include", "ec2.*"}},
	} {
		models, err := e.importPackage(ctx, "kcl", target.source...)
		if err != nil {
			return results, err
		}
		r, err := raceKCL(ctx, race{what: target.what, limit: target.limit}, target.program, models)
		if err != nil {
			return results, err
		}
		results = append(results, r)
	}
	return results, nil
}

// kclParams are those of a composition's first pass, as JSON.
func kclParams(n int) string {
	const typ = `"apiVersion":"example.org/v1","kind":"App"`
	return fmt.Sprintf(`{"oxr":{%s,"metadata":{"name":%q},"spec":{"replicas":%d,"image":"app:%d","region":"eu-west-1"}},`+
		`"dxr":{%[1]s},"ocds":{},"dcds":{},"ctx":{},"extraResources":{},"requiredResources":{}}`, typ, raceName(n), n%9+1, n)
}

func raceKCL(ctx context.Context, r race, program, models string) (_ result, err error) {
	main := filepath.Join(filepath.Dir(models), "app", "main.k")
	if err := os.Mkdir(filepath.Dir(main), 0o700); err != nil {
		return result{}, err
	}
	if err := os.WriteFile(main, []byte(program), 0o600); err != nil {
		return result{}, err
	}
	stock, err := startStockKCL(ctx)
	if err != nil {
		return result{}, err
	}
	weft := kclengine.New(engine.Config{})
	defer func() { err = errors.Join(err, weft.Close(), stock.close()) }()

	r.weft = engineContender(weft, func(n int) engine.Request {
		params, _ := document.ParseJSON([]byte(kclParams(n))) // The stock side fails if it is not JSON.
		return engine.Request{
			File: main, Dependencies: fmt.Sprintf("models = { path = %q }", models),
			Inputs: []engine.Input{engine.Const("params", params[0])},
		}
	})
	r.stock = contender{pids: stock.pids, call: func(_ context.Context, n int) (string, error) {
		// function-kcl passes the parameters a second time, inside resource_list.
		list := fmt.Sprintf(`{"kind":"ResourceList","items":[],"functionConfig":{"kind":"KCLRun","spec":{"params":%s}}}`, kclParams(n))
		return stock.exec(&api.ExecProgramArgs{
			KFilenameList: []string{main},
			ExternalPkgs:  []*api.ExternalPkg{{PkgName: "models", PkgPath: models}},
			Args: []*api.Argument{
				{Name: "resource_list", Value: list}, {Name: "items", Value: "[]"}, {Name: "params", Value: kclParams(n)},
				{Name: "PATH", Value: "/usr/bin"}, {Name: "env", Value: `{"PATH":"/usr/bin"}`},
			},
		})
	}}
	return r.run(ctx)
}
