resources:
  - ../../base
replicas:
  - {name: web, count: 3}
images:
  - {name: nginx, newTag: "1.27.3"}
