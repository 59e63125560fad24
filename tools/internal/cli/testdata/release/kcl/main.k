import knit.helm
import knit.kustomize
import vendored.helm.web
import vendored.schemas.edge.edge.v1.route

_chart: web.Chart = web.Chart {values = web.Values {replicas = 3}}

_route: route.Route = route.Route {
    metadata.name = "web"
    spec = {host = "shop.example.org", service = "web"}
}

# The prefix also reaches the route's service, which the augment marks as a reference.
items = kustomize.build({namespace = "shop", namePrefix = "prod-", resources = ["https://git.example.org/upstream.git//base?ref=main"]}, helm.template(_chart) + [_route])
