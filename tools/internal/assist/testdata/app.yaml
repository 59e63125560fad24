apiVersion: v1
kind: ConfigMap
metadata: {name: env, namespace: shop}
data:
  MODE: "fast 🚀"
  script: |
    name: x
---
apiVersion: v1
kind: List
items:
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web, namespace: shop}
  spec:
    template:
      metadata:
        labels: &labels {app: web}
      spec:
        containers:
        - name: 'web' # The only one.
          ports:
          - name: http
            containerPort: 80
    selector: {matchLabels: *labels}
--- # In JSON.
{"apiVersion": "v1", "kind": "Service", "metadata": {"name": "web", "namespace": "shop"},
	"spec": {"ports": [{"name": "www", "port": 80}]}}
