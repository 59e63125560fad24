---
apiVersion: platform.example.org/v1
kind: Site
metadata:
  name: shop
  namespace: shop
spec:
  crossplane:
    resourceRefs:
    - apiVersion: edge.example.org/v1
      kind: Route
      name: shop
status:
  conditions:
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    reason: WatchCircuitClosed
    status: "True"
    type: Responsive
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    reason: ReconcileSuccess
    status: "True"
    type: Synced
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    message: 'Unready resources: route'
    reason: Creating
    status: "False"
    type: Ready
---
apiVersion: edge.example.org/v1
kind: Route
metadata:
  annotations:
    crossplane.io/composition-resource-name: route
  labels:
    crossplane.io/composite: shop
  name: shop
  namespace: shop
  ownerReferences:
  - apiVersion: platform.example.org/v1
    blockOwnerDeletion: true
    controller: true
    kind: Site
    name: shop
    uid: 5321febc-d0a7-5cd8-b6fb-21be29d76c9a
spec:
  host: shop.example.org
  service: web
