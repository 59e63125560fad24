apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: ovens.example.org}
spec:
  group: example.org
  scope: Namespaced
  names: {kind: Oven, plural: ovens}
  versions:
  - {name: v1beta1, served: false, storage: false, schema: {openAPIV3Schema: {type: object}}}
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
                  heat: {type: integer, maximum: 250}
                  share: {type: number, minimum: 0, exclusiveMinimum: true}
                  step: {type: integer, multipleOf: 5}
                  tree: {type: string, pattern: '^[a-z]+(-[a-z]+)*$', maxLength: 20}
                  cut: {type: string, enum: [Log]}
                  since: {type: string, format: date}
                  port: {type: integer}
                  tags: {type: array, maxItems: 3, x-kubernetes-list-type: set, items: {type: string}}
                  extra: {type: object}
                  range: {type: object, properties: {low: {type: integer}, high: {type: integer}}, x-kubernetes-validations: [{rule: "!has(self.low) || !has(self.high) || self.low <= self.high", message: low is above high}]}
