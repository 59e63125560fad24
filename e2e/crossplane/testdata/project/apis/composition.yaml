apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: store}
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: Store}
  mode: Pipeline
  pipeline:
    - {step: store, functionRef: {name: acme-platformstore}}
    - {step: label, functionRef: {name: acme-platformlabel}}
