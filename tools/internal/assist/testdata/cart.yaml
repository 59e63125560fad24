apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: carts.shop.example.org}
spec:
  group: shop.example.org
  scope: Namespaced
  names: {kind: Cart, plural: carts}
  versions:
  - name: v1beta1
    served: true
    storage: false
    deprecated: true
    schema: {openAPIV3Schema: {type: object}}
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        description: A cart holds goods.
        properties:
          spec:
            type: object
            required: [size]
            properties:
              size:
                type: integer
                minimum: 1
                description: |
                  # Not a title, <b>bold</b>, *stress*, [a link](x) or ![](y) &amp; `code`.
                  1. _one_ snake_case

                      - indented
                  ===
                x-kubernetes-validations:
                - {rule: self % 2 == 0, message: "must be ``` even"}
              gift: {type: boolean}
              mode: {type: string, enum: ["on", "true", "1", fast, "a,b"], default: fast}
              old: {type: string, description: "Deprecated: use mode."}
              "on": {type: array, items: {type: integer, enum: [1, 2]}}
              byName:
                type: object
                additionalProperties:
                  type: object
                  required: [sku]
                  properties: {sku: {type: string}, count: {type: integer, default: 1}}
              template: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
              extra: {type: object, x-kubernetes-preserve-unknown-fields: true}
