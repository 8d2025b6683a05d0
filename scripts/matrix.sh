#!/usr/bin/env bash
# Runs the end-to-end tests on the oldest and newest supported releases, which come from conda-forge.
set -uo pipefail
cd "$(dirname "$0")/.."

# What the old CLIs lack: provider functions and moves between types (Terraform 1.8, OpenTofu 1.10 for the moves),
# write-only arguments (1.11) and import by identity (Terraform 1.12).
too_new='^TestFunctions.*/terraform|^TestMovedBlocks|^TestWriteOnly|^TestImportByIdentity'

failed=0
row() { # row TERRAFORM TOFU KUBERNETES [TESTS_LEFT_OUT]
  local verdict=passed
  TERRAFORM_VERSION=$1 TOFU_VERSION=$2 KUBERNETES_VERSION=$3 \
    go run ./test-infra/cmd/with-cluster go test -count=1 -timeout=30m -parallel=4 -skip "${4:-^$}" ./test-infra/e2e || { verdict=FAILED; failed=1; }
  echo "Terraform $1, OpenTofu $2, Kubernetes $3: $verdict"
}

row 1.5.7 1.9.1 1.34.3 "$too_new"
row 1.15.5 1.11.5 1.29.4
exit "$failed"
