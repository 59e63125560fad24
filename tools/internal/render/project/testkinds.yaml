# The kinds in which Upbound's projects write their tests. The runner checks them, so these only give types.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: compositiontests.meta.dev.upbound.io}
spec:
  group: meta.dev.upbound.io
  names: {kind: CompositionTest, plural: compositiontests}
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          description: Renders an XR with a Composition, and checks what is composed.
          properties:
            spec:
              type: object
              properties:
                xr: {type: object, x-kubernetes-preserve-unknown-fields: true, description: The XR.}
                xrPath: {type: string, description: "The file of the XR, from the project's root."}
                xrd: {type: object, x-kubernetes-preserve-unknown-fields: true, description: The XRD.}
                xrdPath: {type: string, description: "The file of the XRD, from the project's root."}
                composition: {type: object, x-kubernetes-preserve-unknown-fields: true, description: The Composition.}
                compositionPath: {type: string, description: "The file of the Composition, from the project's root."}
                observedResources:
                  {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}, description: The composed resources that exist already.}
                extraResources:
                  {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}, description: The objects that a step can ask for.}
                assertResources:
                  {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}, description: Partial objects. Each must match one that is rendered.}
                context: {type: object, x-kubernetes-preserve-unknown-fields: true, description: The context of the first step.}
                functionCredentialsPath: {type: string, description: The file of the Secrets that steps name as credentials.}
                validate: {type: boolean, description: Whether the composed resources are checked against their schemas.}
                timeoutSeconds: {type: integer, minimum: 1, description: How long the test may take.}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: operationtests.meta.dev.upbound.io}
spec:
  group: meta.dev.upbound.io
  names: {kind: OperationTest, plural: operationtests}
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          description: Renders an Operation, and checks what it would apply.
          properties:
            spec:
              type: object
              properties:
                operation: {type: object, x-kubernetes-preserve-unknown-fields: true, description: The Operation.}
                operationPath: {type: string, description: "The file of the Operation, from the project's root."}
                watchedResource: {type: object, x-kubernetes-preserve-unknown-fields: true, description: The object that a WatchOperation has seen.}
                watchedResourcePath: {type: string, description: The file of that object.}
                requiredResources:
                  {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}, description: The objects that a step can ask for.}
                requiredResourcesPath: {type: string, description: The file of those objects.}
                assertResources:
                  {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}, description: Partial objects. Each must match one that is rendered.}
                context: {type: object, x-kubernetes-preserve-unknown-fields: true, description: The context of the first step.}
                functionCredentialsPath: {type: string, description: The file of the Secrets that steps name as credentials.}
                timeoutSeconds: {type: integer, minimum: 1, description: How long the test may take.}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: e2etests.meta.dev.upbound.io}
spec:
  group: meta.dev.upbound.io
  names: {kind: E2ETest, plural: e2etests}
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          description: A test that needs a cluster, which Weft skips.
          properties:
            spec:
              type: object
              # Its fields are another tool's business.
              x-kubernetes-preserve-unknown-fields: true
              properties:
                crossplane:
                  type: object
                  description: The Crossplane to install.
                  properties:
                    version: {type: string}
                    state: {type: string, enum: [Running, Paused]}
                    autoUpgrade: {type: object, properties: {channel: {type: string, enum: [None, Patch, Stable, Rapid]}}}
                helmValues: {type: object, x-kubernetes-preserve-unknown-fields: true, description: The values of Crossplane's chart.}
                initResources:
                  {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}, description: What is applied before the project is installed.}
                extraResources:
                  {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}, description: What is applied before the manifests.}
                manifests:
                  {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}, description: The objects under test.}
                defaultConditions: {type: array, items: {type: string}, description: The conditions that each must reach.}
                skipDelete: {type: boolean, description: Whether the objects stay after the test.}
                timeoutSeconds: {type: integer, minimum: 1, description: How long the test may take.}
                cleanupTimeoutSeconds: {type: integer, minimum: 1, description: How long their deletion may take.}
