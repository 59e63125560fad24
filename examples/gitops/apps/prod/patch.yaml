apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 3
---
apiVersion: edge.example.org/v1
kind: Route
metadata:
  name: web
spec:
  host: shop.example.org
