apiVersion: v1
kind: Pod
metadata:
  name: a
spec:
  priority: 1
  containers:
  - {name: web, image: "web:1"}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  annotations:
    kpt.dev/config-injection: required
data:
  currency: none
