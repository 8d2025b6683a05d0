apiVersion: v1
kind: ConfigMap
metadata:
  name: greeter
data:
  greeting: hello
---
apiVersion: v1
kind: Secret
metadata:
  name: greeter
stringData:
  password: never-shown-in-a-plan
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: greeter
