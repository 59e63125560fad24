apiVersion: v1
kind: ConfigMap
metadata:
  name: prod-settings
  namespace: shop
data:
  size: small
