apiVersion: config.porch.kpt.dev/v1alpha2
kind: PackageVariantSet
metadata: {name: s}
spec:
  upstream: {repo: up, package: p}
  targets:
  - repositories: [{name: oslo}, {name: rome}]
    template:
      labels: {canary: "yes"}
      packageContext:
        data: {debug: "true"}
      injectors: [{name: eu}]
      pipeline:
        mutators:
        - {image: set-namespace, configMap: {namespace: one}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: eu}
data: {currency: EUR}
