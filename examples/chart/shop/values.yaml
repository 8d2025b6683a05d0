image: nginx:1.27-alpine
migrationImage: busybox:1.37
schemaVersion: 1
