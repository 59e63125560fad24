{{- $service := .Values.service }}
{{- with .Values.image }}{{ .repository }}{{ .registry }}{{ end }}
{{- if and .Values.service $service.nodePort }}{{ index .Values "side-car" "name" }}{{ end }}
{{- with $.Values.pod }}{{ toYaml . }}{{ end }}
{{- range .Values.hosts }}{{ . }}{{ end }}
