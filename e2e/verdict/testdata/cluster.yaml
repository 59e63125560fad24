# Model-written namespaces, policies and parameters. Every message of a policy ends in a word of its own, in brackets.
apiVersion: v1
kind: Namespace
metadata: {name: open, labels: {tier: test}}
---
apiVersion: v1
kind: Namespace
metadata: {name: baseline, labels: {tier: prod, pod-security.kubernetes.io/enforce: baseline, pod-security.kubernetes.io/warn: restricted}}
---
apiVersion: v1
kind: Namespace
metadata: {name: restricted, labels: {pod-security.kubernetes.io/enforce: restricted}, annotations: {registry: registry.k8s.io/}}
---
apiVersion: v1
kind: Namespace
metadata: {name: pinned, labels: {pod-security.kubernetes.io/enforce: restricted, pod-security.kubernetes.io/enforce-version: v1.21}}
---
apiVersion: v1
kind: Namespace
metadata: {name: mended, labels: {mend: "true", pod-security.kubernetes.io/enforce: restricted}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: limits, namespace: baseline}
data: {replicas: "1"}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: team-a, namespace: open, labels: {banned: "true"}}
data: {word: web}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: team-b, namespace: open, labels: {banned: "true"}}
data: {word: db}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: kilns.pottery.example.org}
spec:
  group: pottery.example.org
  scope: Namespaced
  names: {kind: Kiln, plural: kilns}
  versions:
    - &version
      name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [fuel]
              properties:
                fuel: {type: string, enum: [gas, wood]}
                heat: {type: integer, default: 900}
                shelves:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items: {type: object, required: [name], properties: {name: {type: string}, pots: {type: integer, default: 4}}}
    - {<<: *version, name: v2, storage: false}
---
apiVersion: pottery.example.org/v1
kind: Kiln
metadata: {name: hottest, namespace: open}
spec: {fuel: gas}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: replicas}
spec:
  paramKind: {apiVersion: v1, kind: ConfigMap}
  matchConstraints: {resourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [deployments, statefulsets]}]}
  variables: [{name: most, expression: int(params.data.replicas)}]
  validations:
    - expression: object.spec.replicas <= variables.most
      messageExpression: '"at most " + string(variables.most) + " [replicas]"'
    - expression: oldObject == null || object.spec.replicas >= oldObject.spec.replicas
      message: no scaling down [down]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: replicas}
spec:
  policyName: replicas
  validationActions: [Deny]
  paramRef: {name: limits, parameterNotFoundAction: Deny}
  matchResources: {namespaceSelector: {matchExpressions: [{key: tier, operator: Exists}]}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: names}
spec:
  paramKind: {apiVersion: v1, kind: ConfigMap}
  matchConstraints:
    resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], operations: [CREATE], resources: ["*"]}]
    excludeResourceRules: [{apiGroups: [rbac.authorization.k8s.io], apiVersions: ["*"], operations: ["*"], resources: ["*"]}]
  matchConditions: [{name: no-events, expression: request.kind.kind != "Event"}]
  validations: [{expression: "!object.metadata.name.startsWith(params.data.word)", message: "a taken name [names]"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: names}
spec:
  policyName: names
  validationActions: [Warn, Audit]
  paramRef: {namespace: open, selector: {matchLabels: {banned: "true"}}, parameterNotFoundAction: Allow}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: registry}
spec:
  failurePolicy: Ignore
  matchConstraints: {resourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [daemonsets]}]}
  validations:
    - expression: object.spec.template.spec.containers.all(c, c.image.startsWith(namespaceObject.metadata.annotations.registry))
      message: another registry [registry]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: registry}
spec: {policyName: registry, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: services}
spec:
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [services]}]}
  auditAnnotations: [{key: who, valueExpression: '"by " + request.userInfo.username'}]
  validations:
    - {expression: object.spec.type == "ClusterIP", message: "not exposed [exposed]"}
    - {expression: object.metadata.labels.app != "", message: "an empty label [label]"}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: services}
spec:
  policyName: services
  validationActions: [Deny]
  matchResources: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: pinned}}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: services-audited}
spec: {policyName: services, validationActions: [Audit]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: scalers}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [autoscaling], apiVersions: [v2], operations: [CREATE], resources: [horizontalpodautoscalers]}]
  validations: [{expression: "object.spec.metrics[0].resource.target.averageUtilization < 80", message: "too busy [busy]"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: scalers}
spec: {policyName: scalers, validationActions: [Deny], matchResources: {objectSelector: {matchExpressions: [{key: app, operator: DoesNotExist}]}}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: kilns}
spec:
  paramKind: {apiVersion: pottery.example.org/v1, kind: Kiln}
  matchConstraints: {resourceRules: [{apiGroups: [pottery.example.org], apiVersions: [v1], operations: [CREATE], resources: [kilns]}]}
  validations:
    - {expression: object.spec.heat <= params.spec.heat, message: "too hot [hot]"}
    - {expression: "object.spec.?shelves.orValue([]).map(s, int(s.pots)).sum() <= 10", message: "too many pots [pots]"}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: kilns}
spec: {policyName: kilns, validationActions: [Deny], paramRef: {name: hottest, namespace: open, parameterNotFoundAction: Deny}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: cluster-scoped}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], operations: [CREATE], resources: [namespaces, customresourcedefinitions, storageclasses]}]
  validations: [{expression: "has(object.metadata.labels) && 'pod-security.kubernetes.io/enforce' in object.metadata.labels", message: "no level [level]"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: cluster-scoped}
spec: {policyName: cluster-scoped, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicy
metadata: {name: harden}
spec:
  failurePolicy: Fail
  reinvocationPolicy: IfNeeded
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}
  mutations:
    - patchType: ApplyConfiguration
      applyConfiguration:
        expression: >
          Object{spec: Object.spec{
            securityContext: Object.spec.securityContext{runAsNonRoot: true, seccompProfile: Object.spec.securityContext.seccompProfile{type: "RuntimeDefault"}},
            containers: object.spec.containers.map(c, Object.spec.containers{
              name: c.name, securityContext: Object.spec.containers.securityContext{allowPrivilegeEscalation: false}})}}
    - patchType: JSONPatch
      jsonPatch:
        expression: >
          object.spec.containers.transformList(i, c,
            JSONPatch{op: "add", path: "/spec/containers/" + string(i) + "/securityContext/capabilities", value: {"drop": ["ALL"]}})
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicyBinding
metadata: {name: harden}
spec: {policyName: harden, matchResources: {namespaceSelector: {matchLabels: {mend: "true"}}}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicy
metadata: {name: sidecar}
spec:
  failurePolicy: Fail
  reinvocationPolicy: Never
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}
  mutations:
    - patchType: JSONPatch
      jsonPatch: {expression: '[JSONPatch{op: "add", path: "/spec/containers/-", value: {"name": "sidecar", "image": "sidecar"}}]'}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicyBinding
metadata: {name: sidecar}
spec: {policyName: sidecar, matchResources: {namespaceSelector: {matchLabels: {mend: "true"}}}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicy
metadata: {name: kilns}
spec:
  failurePolicy: Fail
  reinvocationPolicy: Never
  matchConstraints: {resourceRules: [{apiGroups: [pottery.example.org], apiVersions: [v1], operations: [CREATE], resources: [kilns]}]}
  mutations:
    - patchType: ApplyConfiguration
      applyConfiguration: {expression: 'Object{spec: Object.spec{fuel: "wood", shelves: [Object.spec.shelves{name: "top"}]}}'}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicyBinding
metadata: {name: kilns}
spec: {policyName: kilns, matchResources: {namespaceSelector: {matchLabels: {mend: "true"}}}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicy
metadata: {name: accounts}
spec:
  failurePolicy: Fail
  reinvocationPolicy: Never
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [serviceaccounts]}]}
  mutations:
    - patchType: JSONPatch
      jsonPatch: {expression: '[JSONPatch{op: "add", path: "/metadata/labels/owner", value: object.metadata.name + "-" + object.metadata.name}]'}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicyBinding
metadata: {name: accounts}
spec: {policyName: accounts, matchResources: {namespaceSelector: {matchLabels: {mend: "true"}}}}
