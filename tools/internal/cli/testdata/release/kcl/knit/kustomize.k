"""Runs Kustomize. A program that calls build runs with `weft render`."""
import kcl_plugin.kustomize as host
import .kubernetes

schema Kustomization:
    """What to do to a set of resources. Paths start from the project's root.

    Attributes
    ----------
    apiVersion: str
        kustomize.config.k8s.io/v1beta1, if it is given.
    kind: str
        Kustomization, if it is given.
    metadata: Metadata
        Describes the kustomization, and reaches no resource.
    resources: [str]
        Files, folders with a kustomization, https files and git URLs.
    components: [str]
        Folders or git URLs of components, applied in order.
    bases: [str]
        The older name of resources.
    namespace: str
        Set on each namespaced resource.
    namePrefix: str
        Put before names. References follow.
    nameSuffix: str
        Put after names. References follow.
    labels: [Labels]
        Labels to add, and how far they go.
    commonLabels: {str:str}
        Added to resources, templates and selectors. Deprecated for labels.
    commonAnnotations: {str:str}
        Added to resources and templates.
    images: [Image]
        Changes to container images.
    imageTags: [Image]
        The older name of images.
    replicas: [Replicas]
        Changes to numbers of pods.
    patches: [Patch]
        Strategic merge patches and JSON patches, applied in order.
    patchesStrategicMerge: [str]
        Files or text. Deprecated for patches.
    patchesJson6902: [Patch]
        JSON patches, each with a target. Deprecated for patches.
    replacements: [Replacement]
        Copies of one field into others.
    vars: [Var]
        Values for $(NAME). Deprecated for replacements.
    configMapGenerator: [ConfigMapArgs]
        ConfigMaps to make.
    secretGenerator: [SecretArgs]
        Secrets to make.
    generatorOptions: GeneratorOptions
        Holds for every generator.
    generators: [str]
        Configurations of built-in generators, as paths or text.
    transformers: [str]
        Configurations of built-in transformers, as paths or text.
    validators: [str]
        Like transformers, but they must change nothing.
    configurations: [str]
        Files of field specs for the transformers.
    crds: [str]
        Files of type definitions in kustomize's own format.
    openapi: {str:str}
        A path or a version, to replace the built-in schema.
    sortOptions: SortOptions
        Without it, resources stay in the order in which they came.
    buildMetadata: ["originAnnotations" | "transformerAnnotations" | "managedByLabel"]
        What to record on each resource.
    helmGlobals: HelmGlobals
        Settings for helmCharts.
    helmCharts: [HelmChart]
        Refused: use helm.template.
    helmChartInflationGenerator: [HelmChartArgs]
        The older form of helmCharts.
    inventory: Inventory
        Refused: kustomize no longer has it.
    """
    apiVersion?: str
    kind?: str
    metadata?: Metadata
    resources?: [str]
    components?: [str]
    bases?: [str]
    namespace?: str
    namePrefix?: str
    nameSuffix?: str
    labels?: [Labels]
    commonLabels?: {str:str}
    commonAnnotations?: {str:str}
    images?: [Image]
    imageTags?: [Image]
    replicas?: [Replicas]
    patches?: [Patch]
    patchesStrategicMerge?: [str]
    patchesJson6902?: [Patch]
    replacements?: [Replacement]
    vars?: [Var]
    configMapGenerator?: [ConfigMapArgs]
    secretGenerator?: [SecretArgs]
    generatorOptions?: GeneratorOptions
    generators?: [str]
    transformers?: [str]
    validators?: [str]
    configurations?: [str]
    crds?: [str]
    openapi?: {str:str}
    sortOptions?: SortOptions
    buildMetadata?: ["originAnnotations" | "transformerAnnotations" | "managedByLabel"]
    helmGlobals?: HelmGlobals
    helmCharts?: [HelmChart]
    helmChartInflationGenerator?: [HelmChartArgs]
    inventory?: Inventory

schema Metadata:
    """The metadata of a kustomization.

    Attributes
    ----------
    name: str
        Its name.
    namespace: str
        Its namespace.
    labels: {str:str}
        Its labels.
    annotations: {str:str}
        Its annotations.
    """
    name?: str
    namespace?: str
    labels?: {str:str}
    annotations?: {str:str}

schema Labels:
    """Labels to add to each resource.

    Attributes
    ----------
    pairs: {str:str}
        The labels.
    includeSelectors: bool
        Adds them to selectors and templates too.
    includeTemplates: bool
        Adds them to templates too.
    includeVolumeClaimTemplates: bool
        Adds them to volume claim templates too.
    fields: [FieldSpec]
        More places to add them.
    """
    pairs?: {str:str}
    includeSelectors?: bool
    includeTemplates?: bool
    includeVolumeClaimTemplates?: bool
    fields?: [FieldSpec]

schema FieldSpec:
    """A field of some kinds.

    Attributes
    ----------
    group: str
        The API group.
    version: str
        The API version.
    kind: str
        The kind.
    path: str
        Keys with slashes between them.
    create: bool
        Makes the field where it is absent.
    """
    group?: str
    version?: str
    kind?: str
    path?: str
    create?: bool

schema Image:
    """A change to the images of one name.

    Attributes
    ----------
    name: str
        The image, without a tag.
    newName: str
        Replaces the name.
    newTag: str
        Replaces the tag.
    tagSuffix: str
        Put after the tag.
    digest: str
        Pins the image.
    """
    name?: str
    newName?: str
    newTag?: str
    tagSuffix?: str
    digest?: str

schema Replicas:
    """The number of pods of a workload.

    Attributes
    ----------
    name: str
        The workload's name.
    count: int | float
        The number.
    """
    name?: str
    count?: int | float

schema Patch:
    """A patch, from a file or given here.

    Attributes
    ----------
    path: str
        A file.
    patch: str | {str:any} | [{str:any}]
        Text, or the patch itself as data.
    target: PatchTargetOptional
        The resources to patch. By default, the one that the patch names.
    options: PatchesOptions
        What the patch may change.
    """
    path?: str
    patch?: str | {str:any} | [{str:any}]
    target?: PatchTargetOptional
    options?: PatchesOptions

schema PatchesPatchPath(Patch):
    """A patch from a file.

    Attributes
    ----------
    path: str
        The file.
    """
    path: str

schema PatchesInlinePatch(Patch):
    """A patch that is given here.

    Attributes
    ----------
    patch: str | {str:any} | [{str:any}]
        Text, or the patch itself as data.
    """
    patch: str | {str:any} | [{str:any}]

schema PatchesOptions:
    """What a patch may change.

    Attributes
    ----------
    allowNameChange: bool
        The name.
    allowKindChange: bool
        The kind.
    """
    allowNameChange?: bool
    allowKindChange?: bool

schema PatchTargetOptional:
    """Selects resources. Names may be regular expressions.

    Attributes
    ----------
    group: str
        The API group.
    version: str
        The API version.
    kind: str
        The kind.
    name: str
        The object's name.
    namespace: str
        The object's namespace.
    labelSelector: str
        As after kubectl's -l.
    annotationSelector: str
        The same, for annotations.
    """
    group?: str
    version?: str
    kind?: str
    name?: str
    namespace?: str
    labelSelector?: str
    annotationSelector?: str

schema PatchTarget(PatchTargetOptional):
    """Selects one resource.

    Attributes
    ----------
    version: str
        The API version.
    kind: str
        The kind.
    name: str
        The object's name.
    """
    version: str
    kind: str
    name: str

schema Replacement:
    """Copies a value into other fields.

    Attributes
    ----------
    path: str
        A file of replacements, in place of the other fields.
    source: ReplacementSource
        Where the value is.
    sourceValue: str
        The value, in place of a source.
    targets: [ReplacementTarget]
        Where it goes.
    """
    path?: str
    source?: ReplacementSource
    sourceValue?: str
    targets?: [ReplacementTarget]

schema ReplacementsPath(Replacement):
    """Replacements from a file.

    Attributes
    ----------
    path: str
        The file.
    """
    path: str

schema ReplacementsInline(Replacement):
    """A replacement that is given here.

    Attributes
    ----------
    targets: [ReplacementTarget]
        Where the value goes.
    """
    targets: [ReplacementTarget]

schema ReplacementSource:
    """A field of one resource.

    Attributes
    ----------
    group: str
        The API group.
    version: str
        The API version.
    kind: str
        The kind.
    name: str
        The object's name.
    namespace: str
        The object's namespace.
    fieldPath: str
        The field. The default is metadata.name.
    options: FieldOptions
        Takes a part of the value.
    """
    group?: str
    version?: str
    kind?: str
    name?: str
    namespace?: str
    fieldPath?: str
    options?: FieldOptions

schema ReplacementTarget:
    """Fields of some resources.

    Attributes
    ----------
    select: PatchTargetOptional
        The resources.
    reject: [PatchTargetOptional]
        Those to leave out.
    fieldPaths: [str]
        The fields. The default is metadata.name.
    options: FieldOptions
        Replaces a part of the value, or makes the field.
    """
    select: PatchTargetOptional
    reject?: [PatchTargetOptional]
    fieldPaths?: [str]
    options?: FieldOptions

schema FieldOptions:
    """How a replacement reads or writes a field.

    Attributes
    ----------
    delimiter: str
        Cuts the value into parts.
    index: int | float
        The part, from 0.
    encoding: str
        Accepted by kustomize, which does not use it.
    create: bool
        Makes the field where it is absent.
    """
    delimiter?: str
    index?: int | float
    encoding?: str
    create?: bool

schema Var:
    """A value for $(NAME).

    Attributes
    ----------
    name: str
        The NAME.
    objref: Target
        The resource that has the value.
    fieldref: FieldSelector
        Its field. The default is metadata.name.
    """
    name: str
    objref: Target
    fieldref?: FieldSelector

schema Target:
    """The resource of a variable.

    Attributes
    ----------
    apiVersion: str
        The group and the version.
    group: str
        The API group.
    version: str
        The API version.
    kind: str
        The kind.
    name: str
        The object's name.
    namespace: str
        The object's namespace.
    """
    apiVersion?: str
    group?: str
    version?: str
    kind?: str
    name: str
    namespace?: str

schema FieldSelector:
    """The field of a variable.

    Attributes
    ----------
    fieldPath: str
        Keys with dots between them.
    fieldpath: str
        Another spelling of fieldPath.
    """
    fieldPath?: str
    fieldpath?: str

schema ConfigMapArgs:
    """A ConfigMap to make.

    Attributes
    ----------
    name: str
        The name, before its hash.
    namespace: str
        The namespace.
    behavior: "create" | "replace" | "merge"
        What to do about one of that name in a base.
    literals: [str]
        Entries as KEY=VALUE.
    files: [str]
        Entries as PATH or KEY=PATH.
    envs: [str]
        Files with lines of KEY=VALUE.
    env: str
        The older form of envs.
    options: GeneratorOptions
        Adds to generatorOptions.
    KVSources: [Kvsource]
        Refused: kustomize no longer has it.
    """
    name?: str
    namespace?: str
    behavior?: "create" | "replace" | "merge"
    literals?: [str]
    files?: [str]
    envs?: [str]
    env?: str
    options?: GeneratorOptions
    KVSources?: [Kvsource]

schema SecretArgs:
    """A Secret to make.

    Attributes
    ----------
    name: str
        The name, before its hash.
    namespace: str
        The namespace.
    behavior: "create" | "replace" | "merge"
        What to do about one of that name in a base.
    literals: [str]
        Entries as KEY=VALUE.
    files: [str]
        Entries as PATH or KEY=PATH.
    envs: [str]
        Files with lines of KEY=VALUE.
    env: str
        The older form of envs.
    options: GeneratorOptions
        Adds to generatorOptions.
    KVSources: [Kvsource]
        Refused: kustomize no longer has it.
    type: str
        The default is Opaque.
    """
    name?: str
    namespace?: str
    behavior?: "create" | "replace" | "merge"
    literals?: [str]
    files?: [str]
    envs?: [str]
    env?: str
    options?: GeneratorOptions
    KVSources?: [Kvsource]
    $type?: str

schema GeneratorOptions:
    """Settings for what generators make.

    Attributes
    ----------
    labels: {str:str}
        Labels to add.
    annotations: {str:str}
        Annotations to add.
    disableNameSuffixHash: bool
        Leaves the hash off the name.
    immutable: bool
        Sets the field of that name.
    """
    labels?: {str:str}
    annotations?: {str:str}
    disableNameSuffixHash?: bool
    immutable?: bool

schema Kvsource:
    """A source of entries in old versions of kustomize.

    Attributes
    ----------
    name: str
        The plugin.
    pluginType: str
        Its type.
    args: [str]
        Its arguments.
    """
    name?: str
    pluginType?: str
    args?: [str]

schema SortOptions:
    """The order of the result.

    Attributes
    ----------
    order: "legacy" | "fifo"
        By kind, or as the resources came.
    legacySortOptions: LegacySortOptions
        Replaces the order of kinds.
    """
    order: "legacy" | "fifo"
    legacySortOptions?: LegacySortOptions

schema LegacySortOptions:
    """An order of kinds.

    Attributes
    ----------
    orderFirst: [str]
        Those that come first.
    orderLast: [str]
        Those that come last.
    """
    orderFirst?: [str]
    orderLast?: [str]

schema HelmGlobals:
    """Settings for all charts.

    Attributes
    ----------
    chartHome: str
        The folder of charts.
    configHome: str
        Helm's own folder.
    """
    chartHome?: str
    configHome?: str

schema HelmChart:
    """A chart for the kustomize program to inflate.

    Attributes
    ----------
    name: str
        The chart.
    version: str
        Its version.
    repo: str
        Its repository.
    releaseName: str
        The release's name.
    namespace: str
        The release's namespace.
    valuesFile: str
        Replaces the chart's values.
    additionalValuesFiles: [str]
        More files of values.
    valuesInline: {str:any}
        Values.
    valuesMerge: "merge" | "override" | "replace"
        How valuesInline meets the file.
    includeCRDs: bool
        Includes the crds folder.
    skipHooks: bool
        Leaves out hooks.
    skipTests: bool
        Leaves out tests.
    apiVersions: [str]
        What the cluster offers.
    kubeVersion: str
        The version of Kubernetes.
    nameTemplate: str
        Makes the release's name.
    debug: bool
        Turns on Helm's debug output.
    devel: bool
        Allows versions that are not releases.
    """
    name?: str
    version?: str
    repo?: str
    releaseName?: str
    namespace?: str
    valuesFile?: str
    additionalValuesFiles?: [str]
    valuesInline?: {str:any}
    valuesMerge?: "merge" | "override" | "replace"
    includeCRDs?: bool
    skipHooks?: bool
    skipTests?: bool
    apiVersions?: [str]
    kubeVersion?: str
    nameTemplate?: str
    debug?: bool
    devel?: bool

schema HelmChartArgs:
    """The older form of HelmChart.

    Attributes
    ----------
    chartName: str
        The chart.
    chartVersion: str
        Its version.
    chartRepoUrl: str
        Its repository.
    chartRepoName: str
        The repository's name.
    chartHome: str
        The folder of charts.
    helmBin: str
        The helm program.
    helmHome: str
        Helm's own folder.
    values: str
        A file of values.
    valuesLocal: {str:any}
        Values.
    valuesMerge: str
        How valuesLocal meets the file.
    releaseName: str
        The release's name.
    releaseNamespace: str
        The release's namespace.
    extraArgs: [str]
        More arguments for Helm.
    """
    chartName?: str
    chartVersion?: str
    chartRepoUrl?: str
    chartRepoName?: str
    chartHome?: str
    helmBin?: str
    helmHome?: str
    values?: str
    valuesLocal?: {str:any}
    valuesMerge?: str
    releaseName?: str
    releaseNamespace?: str
    extraArgs?: [str]

schema Inventory:
    """A record of resources in old versions of kustomize.

    Attributes
    ----------
    type: str
        Its type.
    configMap: NameArgs
        Where it is kept.
    """
    $type?: str
    configMap?: NameArgs

schema NameArgs:
    """Names an object.

    Attributes
    ----------
    name: str
        The name.
    namespace: str
        The namespace.
    """
    name?: str
    namespace?: str

# Returns the result of a kustomization, with the given resources after its own.
build = lambda kustomization: Kustomization, resources: [any] -> [kubernetes.Manifest] {
    host.build(kustomization, resources)
}
