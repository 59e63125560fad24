apiVersion: weft.dev/v1alpha1
kind: Augment
metadata:
  name: edge
spec:
  targets:
    - group: edge.example.org
      kind: Route
      fields:
        spec.service: {reference: Service}
