apiVersion: v1
kind: ConfigMap
metadata: # kpt-merge: /kptfile.kpt.dev
  name: x-kptfile.kpt.dev
  annotations:
    internal.kpt.dev/upstream-identifier: '|ConfigMap|default|kptfile.kpt.dev'
  namespace: one
data:
  name: p
  debug: "true"
