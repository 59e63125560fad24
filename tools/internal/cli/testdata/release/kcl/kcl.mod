[package]
name = "kcl"
edition = "v0.12.0"
version = "0.0.1"

[dependencies]
k8s = { path = "vendored/k8s" }
