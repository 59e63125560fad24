import crossplane
import models.edge.v1.route
import models.platform.v1.site

_readXR: () -> site.Site = crossplane.xr
_xr = _readXR()

items = [route.Route {
    metadata = {name = _xr.metadata.name, annotations = crossplane.annotations("route")}
    spec = {host = "${_xr.metadata.name}.example.org", service = _xr.spec.service}
}]
