# The interface of the helm.k that a knit project has committed.
import kcl_plugin.helm as plugin

schema Values:
    [...str]: any

schema Chart:
    repository: str
    name: str
    version: str
    releaseName: str
    namespace: str = ""
    values: Values

template = lambda chart: Chart -> [any] {
    plugin.template(chart)
}
