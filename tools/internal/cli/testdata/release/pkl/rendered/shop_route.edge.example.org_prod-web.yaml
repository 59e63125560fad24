apiVersion: edge.example.org/v1
kind: Route
metadata:
  name: prod-web
  namespace: shop
spec:
  host: shop.example.org
  service: prod-web
