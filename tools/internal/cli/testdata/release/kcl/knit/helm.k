"""Renders Helm charts. A program that calls template runs with weft render."""
import kcl_plugin.helm as host
import .kubernetes

schema Values:
    """Values for a chart. None removes the chart's default."""
    [...str]: any

schema Capabilities:
    """What the cluster offers.

    Attributes
    ----------
    apiVersions : [str], optional
        Added to Helm's own list, as GROUP/VERSION or GROUP/VERSION/KIND.
    """
    apiVersions?: [str]

schema Chart:
    """A chart, and how to render it.

    Attributes
    ----------
    repository : str
        An https repository, an oci:// path, or a path from the project's root.
    name : str
        The chart's name.
    version : str
        A version or a range.
    releaseName : str, optional
        The default is the chart's name.
    namespace : str, optional
        What templates see as .Release.Namespace. It is not written into objects.
    values : Values, optional
        Merged over the chart's defaults and valueFiles.
    capabilities : Capabilities, optional
        What the cluster offers.
    kubeVersion : str, optional
        The version of Kubernetes to render for.
    valueFiles : [str], optional
        Paths from the project's root. A later file wins.
    skipCRDs : bool, optional
        Leaves out the chart's crds folders.
    skipHooks : bool, optional
        Leaves out all hooks, tests included.
    skipTests : bool, optional
        Leaves out test hooks.
    skipSchemaValidation : bool, optional
        Does not check the values against the chart's values.schema.json.
    """
    repository: str
    name: str
    version: str
    releaseName?: str
    namespace?: str
    values?: Values
    capabilities?: Capabilities
    kubeVersion?: str
    valueFiles?: [str]
    skipCRDs?: bool
    skipHooks?: bool
    skipTests?: bool
    skipSchemaValidation?: bool

# Returns a chart's objects, sorted by apiVersion, kind and name.
template = lambda chart: Chart -> [kubernetes.Manifest] {
    host.template(chart, library=1)
}
