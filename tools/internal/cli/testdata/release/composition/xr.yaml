apiVersion: platform.example.org/v1
kind: Site
metadata: {name: shop, namespace: shop}
spec: {}
