[package]
name = "network"
edition = "v0.12.0"
version = "0.0.1"

[dependencies]
crossplane = { path = "vendored/crossplane" }
k8s = { path = "vendored/k8s" }
