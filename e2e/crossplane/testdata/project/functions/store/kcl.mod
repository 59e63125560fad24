[package]
name = "store"
version = "0.0.1"

[dependencies]
models = { path = "./model" }
