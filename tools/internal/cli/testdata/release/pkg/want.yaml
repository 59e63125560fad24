apiVersion: v1
kind: Pod
metadata: # kpt-merge: /web
  name: web
  annotations:
    internal.kpt.dev/upstream-identifier: '|Pod|default|web'
  namespace: shop
spec:
  priority: 2
  containers:
  - name: web
    image: web:fix # Ours.
