apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: carts.shop.example.org}
spec:
  group: shop.example.org
  scope: Namespaced
  names: {kind: Cart, plural: carts}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              # These two share a type, and only one has a rule.
              billing: &address {type: object, properties: {city: {type: string}}}
              shipping: *address
              items: {type: array, items: {type: object, properties: {price: {type: number, default: 0}}}}
              tags: {type: object, additionalProperties: {type: string}}
              port: {x-kubernetes-int-or-string: true}
              extra: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: weft.dev/v1alpha1
kind: Augment
spec:
  targets:
  - group: shop.example.org
    kind: Cart
    fields:
      spec.billing.city: {value: {pattern: "^[A-Z]", minLength: 2, orEmpty: true}}
      spec.items: {value: {maxItems: 2}}
      spec.items[].price: {value: {minimum: 0.5}}
      spec.tags: {value: {keys: dnsLabel}}
      spec.tags[*]: {value: {maxLength: 3}}
      spec.tags.owner: {value: {enum: [ann]}}
      spec.port: {value: {minimum: 1, syntax: portName}}
      spec.extra.hosts[]: {value: host}
