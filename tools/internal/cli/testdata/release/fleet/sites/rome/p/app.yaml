apiVersion: v1
kind: Pod
metadata: # kpt-merge: /a
  name: x-a
  annotations:
    internal.kpt.dev/upstream-identifier: '|Pod|default|a'
  namespace: one
spec:
  priority: 1
  containers:
  - {name: web, image: "web:1"}
---
apiVersion: v1
kind: ConfigMap
metadata: # kpt-merge: /settings
  name: x-settings
  annotations:
    kpt.dev/config-injection: required
    internal.kpt.dev/upstream-identifier: '|ConfigMap|default|settings'
    kpt.dev/injected-resource: eu
  namespace: one
data: {currency: EUR}
