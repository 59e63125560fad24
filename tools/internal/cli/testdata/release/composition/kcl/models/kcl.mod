[package]
name = "models"
edition = "v0.12.0"
version = "0.1.0"
