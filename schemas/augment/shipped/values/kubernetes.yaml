# What the API server demands of single values in built-in kinds.
apiVersion: weft.dev/v1alpha1
kind: Augment
metadata:
  name: kubernetes
spec:
  targets:
  - definition: io.k8s.api.core.v1.Container
    fields:
      name: {value: dnsLabel}
