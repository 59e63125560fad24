# The packages that this project publishes. Small ones are committed, and large ones go to dist/.
version: 1
schemas:
  - name: k8s-base
    language: kcl
    dir: kcl/packages/k8s-base
    sources: ["k8s:1.34"]
    include: [core/ConfigMap, core/Namespace, core/Secret, core/ServiceAccount]
  - {name: k8s, language: kcl, dir: dist/packages/kcl/k8s-1.31, sources: ["k8s:1.31"]}
  - {name: k8s, language: kcl, dir: dist/packages/kcl/k8s-1.32, sources: ["k8s:1.32"]}
  - {name: k8s, language: kcl, dir: dist/packages/kcl/k8s-1.33, sources: ["k8s:1.33"]}
  - {name: k8s, language: kcl, dir: dist/packages/kcl/k8s-1.34, sources: ["k8s:1.34"]}
  - {name: k8s, language: kcl, dir: dist/packages/kcl/k8s-1.35, sources: ["k8s:1.35"]}
  - {name: k8s, language: kcl, dir: dist/packages/kcl/k8s-1.36, sources: ["k8s:1.36"]}
  - {name: k8s, language: kcl, dir: dist/packages/kcl/k8s-1.37, sources: ["k8s:1.37"]}
  - name: k8s-base
    language: pkl
    dir: pkl/packages/k8s-base
    sources: ["k8s:1.34"]
    include: [core/ConfigMap, core/Namespace, core/Secret, core/ServiceAccount]
  - {name: k8s, language: pkl, dir: dist/packages/pkl/k8s-1.31, sources: ["k8s:1.31"]}
  - {name: k8s, language: pkl, dir: dist/packages/pkl/k8s-1.32, sources: ["k8s:1.32"]}
  - {name: k8s, language: pkl, dir: dist/packages/pkl/k8s-1.33, sources: ["k8s:1.33"]}
  - {name: k8s, language: pkl, dir: dist/packages/pkl/k8s-1.34, sources: ["k8s:1.34"]}
  - {name: k8s, language: pkl, dir: dist/packages/pkl/k8s-1.35, sources: ["k8s:1.35"]}
  - {name: k8s, language: pkl, dir: dist/packages/pkl/k8s-1.36, sources: ["k8s:1.36"]}
  - {name: k8s, language: pkl, dir: dist/packages/pkl/k8s-1.37, sources: ["k8s:1.37"]}
