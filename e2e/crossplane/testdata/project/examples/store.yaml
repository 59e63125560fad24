apiVersion: example.org/v1
kind: Store
metadata: {name: shop, namespace: team}
spec: {}
