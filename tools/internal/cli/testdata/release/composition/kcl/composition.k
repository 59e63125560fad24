import crossplane.apis.apiextensions.v1.composition

site = composition.Composition {
    metadata.name = "site"
    spec = {
        compositeTypeRef = {apiVersion = "platform.example.org/v1", kind = "Site"}
        mode = "Pipeline"
        pipeline = [{
            step = "site"
            functionRef.name = "weft"
            input = {
                apiVersion = "krm.kcl.dev/v1alpha1"
                kind = "KCLInput"
                spec.source = "./main.k"
            }
        }]
    }
}
