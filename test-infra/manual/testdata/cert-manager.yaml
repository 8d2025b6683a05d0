# The tests only validate the example that reads this file.
apiVersion: v1
kind: ConfigMap
metadata: {name: cert-manager}
