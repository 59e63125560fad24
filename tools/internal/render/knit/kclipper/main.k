"""Renders Helm charts, with the API of kclipper's helm package."""
import kcl_plugin.helm as host

# An object that a chart gives.
type Resource = {str:any}

schema ChartRepo:
    """A repository that a chart can name as @name.

    Attributes
    ----------
    usernameEnv : str, optional
        The variable that holds the user name.
    passwordEnv : str, optional
        The variable that holds the password.
    """
    name: str
    url: str
    usernameEnv?: str
    passwordEnv?: str
    caPath?: str
    tlsClientCertDataPath?: str
    tlsClientCertKeyPath?: str
    insecureSkipVerify?: bool
    passCredentials?: bool

schema Chart:
    """A chart, and how to render it.

    Attributes
    ----------
    repoURL : str
        An https repository, an oci:// path, a path from the project's root, or @name.
    targetRevision : str, optional
        A version or a range. The default is the latest release.
    valueFiles : [str], optional
        Paths from the project's root. A later file wins, and values wins over all.
    postRenderer : ({str:any}) -> {str:any}, optional
        Applied to each object.
    keepDeleteHooks : bool, optional
        Keeps the hooks that are only for deletion or rollback. Unless it is set,
        they are kept under Argo CD, and left out with a note elsewhere.
    schemaValidator : "KCL" | "HELM", optional
        With HELM, the values are checked against the chart's values.schema.json.
    """
    chart: str
    repoURL: str
    targetRevision?: str
    releaseName?: str
    namespace?: str
    values?: any
    valueFiles?: [str]
    postRenderer?: ({str:any}) -> {str:any}
    skipCRDs?: bool
    skipHooks?: bool
    keepDeleteHooks?: bool
    passCredentials?: bool
    repositories?: [ChartRepo]
    schemaValidator?: "KCL" | "HELM"

# Returns a chart's objects: Namespaces, CRDs, then the rest as Helm prints them.
template = lambda chart: Chart -> [{str:any}] {
    objects: [{str:any}] = host.template(
        chart=chart.chart,
        repo_url=chart.repoURL,
        target_revision=chart.targetRevision or "",
        release_name=chart.releaseName or "",
        namespace=chart.namespace or "",
        skip_crds=chart.skipCRDs or False,
        skip_hooks=chart.skipHooks or False,
        keep_delete_hooks=None if chart.keepDeleteHooks == Undefined else chart.keepDeleteHooks,
        skip_schema_validation=chart.schemaValidator != "HELM",
        repositories=chart.repositories or [],
        value_files=chart.valueFiles or [],
        values=chart.values or {}
    )
    change = chart.postRenderer
    [change(object) for object in objects] if change else objects
}
