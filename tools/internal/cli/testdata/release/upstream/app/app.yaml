apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  priority: 1
  containers:
  - name: web
    image: web:1
