apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: corners.example.org
spec:
  group: example.org
  scope: Namespaced
  names: {kind: Corner, plural: corners}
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
                keys:
                  type: object
                  additionalProperties: {type: string}
                modes:
                  type: array
                  items: {type: string, nullable: true, enum: [fast, slow]}
                modesByName:
                  type: object
                  additionalProperties: {type: string, nullable: true, enum: [fast, slow]}
                ratio: {type: number, format: float}
                step: {type: number, multipleOf: 2.5}
                "a\tb": {type: string}
                defaulted:
                  type: object
                  properties:
                    free: {x-kubernetes-preserve-unknown-fields: true, default: {a: 1}}
                  allOf: [{required: [free]}]
                open:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  required: ["a`b"]
                  properties:
                    "a`b": {type: integer, minimum: 1}
                    code: {type: string, maxLength: 3}
                    size: {type: number, multipleOf: 0.5}
