namespace: prod
resources: [../base]
patches:
  - path: patch.yaml
