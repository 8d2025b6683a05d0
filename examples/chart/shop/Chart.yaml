apiVersion: v2
name: shop
description: A web server whose database is migrated before each rollout
version: 0.1.0
