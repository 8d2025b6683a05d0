{{- define "map" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ index . 0 }}
  annotations: { {{- index . 1 -}} }
data:
  value: {{ index . 2 | quote }}
{{- end }}

{{- $v := .Values.version }}
{{- include "map" (list "plain-settings" "" $v) }}
{{- include "map" (list "plain-kept" "helm.sh/resource-policy: keep" "") }}
{{- if eq $v "one" }}
{{- include "map" (list "plain-pruned" "" "") }}
{{- include "map" (list "plain-spared" "helm.sh/resource-policy: keep" "") }}
{{- end }}

{{- $before := `helm.sh/hook: "pre-install, Pre-Upgrade"` }}
{{- $tidy := `helm.sh/hook-delete-policy: "before-hook-creation,hook-succeeded"` }}
{{- include "map" (list "a-ten" (print $before `, helm.sh/hook-weight: "10", ` $tidy) $v) }}
{{- include "map" (list "b-two" (print $before `, helm.sh/hook-weight: "2"`) $v) }}
{{- include "map" (list "d-no-number" (print $before `, helm.sh/hook-weight: "many"`) $v) }}
{{- include "map" (list "c-unset" (print $before ", " $tidy) $v) }}
{{- include "map" (list "e-minus" (print $before `, helm.sh/hook-weight: "-5"`) $v) }}
{{- include "map" (list "after" `helm.sh/hook: "post-install,post-upgrade,post-delete"` $v) }}
{{- include "map" (list "farewell" (print "helm.sh/hook: pre-delete, " $tidy) $v) }}
{{- include "map" (list "never" `helm.sh/hook: "test,pre-rollback,post-rollback"` $v) }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  annotations:
    helm.sh/hook: pre-upgrade
    helm.sh/hook-weight: "5"
    helm.sh/hook-delete-policy: before-hook-creation,hook-failed
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: example.test/{{ eq $v "broken" | ternary "crashes" "succeeds" }}
