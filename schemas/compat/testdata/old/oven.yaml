apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: ovens.example.org}
spec:
  group: example.org
  scope: Namespaced
  names: {kind: Oven, plural: ovens}
  versions:
  - {name: v1beta1, served: true, storage: false, schema: {openAPIV3Schema: {type: object}}}
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        required: [spec]
        properties:
          spec:
            type: object
            required: [source]
            x-kubernetes-validations:
            - {rule: "(self.source == 'Gas') == has(self.gas)"}
            - {rule: "(self.source == 'Wood') == has(self.wood)"}
            properties:
              source: {type: string, enum: [Gas, Wood]}
              gas: {type: object}
              wood:
                type: object
                required: [id]
                properties:
                  id: {type: string, pattern: '^[a-f]{4}-\d+$'}
                  heat: {type: integer, maximum: 300}
                  share: {type: number, minimum: 0}
                  step: {type: integer}
                  tree: {type: string, pattern: '^[a-z-]+$'}
                  cut: {type: string, enum: [Log, Chip]}
                  since: {type: string}
                  port: {x-kubernetes-int-or-string: true}
                  old: {type: boolean}
                  tags: {type: array, items: {type: string}}
                  extra: {type: object, x-kubernetes-preserve-unknown-fields: true}
                  range: {type: object, properties: {low: {type: integer}, high: {type: integer}}}
