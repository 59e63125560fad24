apiVersion: ops.crossplane.io/v1alpha1
kind: WatchOperation
metadata: {name: mark}
spec:
  watch: {apiVersion: example.org/v1, kind: App}
  operationTemplate:
    metadata: {labels: {team: a}}
    spec:
      mode: Pipeline
      pipeline:
        - step: mark
          functionRef: {name: weft}
          input:
            apiVersion: krm.kcl.dev/v1alpha1
            kind: KCLInput
            spec:
              source: |
                import crossplane
                _it = crossplane.required("ops.crossplane.io/watched-resource")[0]
                items = [
                    {apiVersion = "v1", kind = "ConfigMap", metadata = {name = "seen", namespace = "team"}, data.name = _it.metadata.name}
                    crossplane.Output {data.kind = _it.kind}
                    crossplane.Events {events = [{event.message = "marked"}]}
                ]
