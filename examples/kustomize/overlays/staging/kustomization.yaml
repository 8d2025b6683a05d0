resources:
  - ../../base
configMapGenerator:
  - name: settings
    behavior: merge
    literals:
      - GREETING=hello from staging
patches:
  - path: verbose.yaml
