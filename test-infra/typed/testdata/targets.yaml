apiVersion: v1
kind: ConfigMap
metadata: {name: target, labels: {shared: "yes", theirs: "yes"}}
data: {shared: "yes", taken: theirs, theirs: "yes"}
---
apiVersion: v1
kind: Secret
metadata: {name: target}
data: {shared: eWVz, theirs: eWVz}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: target}
spec:
  schedule: "0 0 1 1 *"
  suspend: true
  jobTemplate:
    spec:
      template:
        spec: {restartPolicy: Never, containers: [{name: main, image: example.test/none}]}
