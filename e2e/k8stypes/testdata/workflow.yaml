swagger: "2.0"
info: {title: Workflows, version: v1}
paths: {}
definitions:
  org.example.flow.v1.Workflow:
    type: object
    x-kubernetes-group-version-kind: [{group: flow.example.org, version: v1, kind: Workflow}]
    properties:
      spec: {type: object, properties: {container: {$ref: "#/definitions/io.k8s.api.core.v1.Container"}}}
  io.k8s.api.core.v1.Container:
    type: object
    properties: {name: {type: string}}
