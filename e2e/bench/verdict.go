package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/weft/weft/internal/testenv"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/builtin"
)

// application is five objects of everyday size, which refer to each other.
const application = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop-%[1]d
  namespace: shop
  labels: {app: shop-%[1]d, team: shop}
spec:
  replicas: 2
  selector:
    matchLabels: {app: shop-%[1]d}
  template:
    metadata:
      labels: {app: shop-%[1]d, team: shop}
    spec:
      serviceAccountName: shop-%[1]d
      securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: web
          image: registry.example.org/shop:%[1]d
          args: [--port=8080]
          ports: [{name: http, containerPort: 8080}]
          env:
            - {name: MODE, valueFrom: {configMapKeyRef: {name: shop-%[1]d, key: mode}}}
            - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
          resources: {requests: {cpu: 100m, memory: 64Mi}, limits: {memory: 128Mi}}
          readinessProbe: {httpGet: {path: /ready, port: http}, periodSeconds: 5}
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
          volumeMounts: [{name: scratch, mountPath: /tmp}]
      volumes: [{name: scratch, emptyDir: {}}]
---
apiVersion: v1
kind: Service
metadata: {name: shop-%[1]d, namespace: shop}
spec:
  selector: {app: shop-%[1]d}
  ports: [{name: http, port: 80, targetPort: http}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: shop-%[1]d, namespace: shop}
data: {mode: live, greeting: hello}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: shop-%[1]d, namespace: shop}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: shop-%[1]d, namespace: shop}
spec:
  rules:
    - host: shop-%[1]d.example.org
      http:
        paths: [{path: /, pathType: Prefix, backend: {service: {name: shop-%[1]d, port: {name: http}}}}]
---
`

// guarded is a namespace with the strictest Pod Security, and a policy for Deployments.
const guarded = `{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {pod-security.kubernetes.io/enforce: restricted}}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: registry}
spec:
  matchConstraints: {resourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [deployments]}]}
  validations: [{expression: 'object.spec.template.spec.containers.all(c, c.image.startsWith("registry.example.org/"))'}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: registry}
spec: {policyName: registry, validationActions: [Deny]}
`

// wholeVerdict gives kubeconform only the schemas to check, and Weft also the server's rules, admission and links.
func wholeVerdict(ctx context.Context, e env) ([]result, error) {
	kubeconform, err := testenv.FindProgram("kubeconform")
	if err != nil {
		return nil, err
	}
	files, err := strictSchemas("apps/v1/Deployment", "v1/Service", "v1/ConfigMap", "v1/ServiceAccount", "networking.k8s.io/v1/Ingress")
	if err != nil {
		return nil, err
	}
	for i := range manyObjects / strings.Count(application, "---") {
		files["objects.yaml"] = fmt.Appendf(files["objects.yaml"], application, i)
	}
	files["cluster.yaml"] = []byte(guarded)
	at := func(name string) string { return filepath.Join(e.scratch, name) }
	for name, data := range files {
		if err := os.WriteFile(at(name), data, 0o666); err != nil {
			return nil, err
		}
	}
	commands := [][]string{
		{filepath.Join(e.bin, "weft"), "validate", at("objects.yaml"), "--existing", at("cluster.yaml"), "--strict"},
		{kubeconform, "-strict", "-schema-location", at("{{.ResourceKind}}.json"), at("objects.yaml")},
	}
	usages := make([][]usage, len(commands))
	for range validateRepeats {
		for i, command := range commands {
			u, err := measure(ctx, command[0], command[1:]...)
			if err != nil {
				return nil, err
			}
			usages[i] = append(usages[i], u)
		}
	}
	own, baseline := typical(usages[0]).cpu.Seconds(), typical(usages[1]).cpu.Seconds()
	return []result{{
		what:  "verdict: 10,000 built-in objects, share of kubeconform's CPU",
		value: 100 * own / baseline, unit: "%", bound: atMost, limit: 70, detail: fmt.Sprintf("%.2f s against %.2f s", own, baseline),
	}}, nil
}

// strictSchemas returns files like those that kubeconform would download, but without descriptions.
func strictSchemas(names ...string) (map[string][]byte, error) {
	a, err := builtin.OpenBare(builtin.Default)
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for _, name := range names {
		last := strings.LastIndexByte(name, '/')
		k, err := a.Kind(name[:last], name[last+1:])
		if err == nil {
			files[strings.ToLower(k.Name)+".json"], err = json.Marshal(standalone(k.Schema))
		}
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

func standalone(site *schemas.Schema) map[string]any {
	s := site.Resolved()
	if s.IntOrString || site.Ref != nil && site.Ref.Name == schemas.QuantityName {
		return map[string]any{"type": []string{"string", "number", "null"}}
	}
	out, properties := map[string]any{}, map[string]any{}
	if s.Type != schemas.Untyped {
		out["type"] = []string{string(s.Type), "null"}
	}
	if len(s.Required) > 0 {
		out["required"] = s.Required
	}
	for _, p := range s.Properties {
		properties[p.Name] = standalone(p.Schema)
	}
	switch {
	case len(properties) > 0:
		out["properties"], out["additionalProperties"] = properties, false
	case s.AdditionalProperties != nil:
		out["additionalProperties"] = standalone(s.AdditionalProperties)
	case s.Items != nil:
		out["items"] = standalone(s.Items)
	}
	return out
}
