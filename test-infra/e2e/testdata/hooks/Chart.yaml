apiVersion: v2
name: hooks
version: 0.1.0
